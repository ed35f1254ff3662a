#include "host/stat/sweep_plot.h"

#include <math.h>

#include "host/base/text.h"
#include "host/stat/showing.h"
#include "host/stat/sweep_table.h"

static unsigned parameter_across(const struct sweep *sweep)
{
    for (guint i = 0; i < sweep->parameters->len; i++) {
        const struct parameter *parameter = sweep->parameters->pdata[i];
        if (parameter->is_numeric && parameter->texts->len > 1)
            return i;
    }
    return 0;
}

/* What --metric named; or else what -e did; or else the text's columns. */
static GArray *terms_to_plot(const struct stat_result *result)
{
    GArray *shown = showing_columns(result, PER_RUN);
    g_autoptr(GArray) all = g_array_copy(shown);
    for (enum wish wish = WISH_METRIC; wish >= WISH_EVENT; wish--) {
        g_array_set_size(shown, 0);
        for (guint i = 0; i < all->len; i++) {
            const struct term *term = term_at(result->terms, g_array_index(all, unsigned, i));
            if (term->wish == wish)
                g_array_append_val(shown, g_array_index(all, unsigned, i));
        }
        if (shown->len)
            return shown;
    }
    return g_array_append_vals(shown, all->data, all->len);
}

/* The values of the other parameters. */
static unsigned series_of(struct plot *plot, const struct sweep *sweep, const struct point *point,
                          unsigned across)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < sweep->parameters->len; i++) {
        const struct parameter *parameter = sweep->parameters->pdata[i];
        if (i != across)
            g_string_append_printf(name, "%s%s=%s", name->len ? ", " : "", parameter->name,
                                   (const char *)parameter->texts->pdata[point->choices[i]]);
    }
    return plot_series(plot, name->str);
}

static void add_panel(struct plot *plot, const struct sweep *sweep, unsigned across, unsigned index)
{
    const struct term *term = term_at(sweep->first->terms, index);
    g_autofree char *obstacle = showing_obstacle(sweep->first, term);
    struct plot_panel *panel = plot_add_panel(plot, term->name, obstacle ?: showing_meaning(term));
    panel->is_share = term->metric && term->metric->form == AS_SHARE;
    panel->is_duration = term->event && term->event->source == SOURCE_TIMER;
    const struct parameter *parameter = sweep->parameters->pdata[across];
    for (guint i = 0; i < sweep->points->len; i++) {
        const struct point *point = sweep_point(sweep, i);
        const struct spread *spread = point->spreads ? &point->spreads[index] : NULL;
        unsigned choice = point->choices[across];
        struct plot_dot dot = {parameter->is_numeric ? parameter_number(parameter, choice) : choice,
                               spread ? spread->median.value : NAN, spread ? spread->least : NAN,
                               spread ? spread->most : NAN, series_of(plot, sweep, point, across)};
        g_array_append_val(panel->dots, dot);
    }
}

struct plot *sweep_plot(const struct sweep *sweep)
{
    unsigned across = parameter_across(sweep);
    const struct parameter *parameter = sweep->parameters->pdata[across];
    struct plot *plot = plot_new(parameter->name, parameter->is_numeric);
    for (guint i = 0; i < parameter->texts->len; i++)
        plot_add_label(plot, plot->ticks,
                       parameter->is_numeric ? parameter_number(parameter, i) : i,
                       parameter->texts->pdata[i]);
    const uint64_t *sizes = sweep->first->run->topology->cache_sizes;
    for (int level = 0; parameter->is_size && level < TOPOLOGY_CACHE_LEVELS; level++) {
        g_autofree char *text =
            g_strdup_printf("L%d %s", level + 1, text_size((double)sizes[level]).chars);
        if (sizes[level])
            plot_add_label(plot, plot->marks, (double)sizes[level], text);
    }

    g_autoptr(GArray) terms = terms_to_plot(sweep->first);
    for (guint i = 0; i < terms->len; i++)
        add_panel(plot, sweep, across, g_array_index(terms, unsigned, i));
    plot->caption = sweep_table_of_data(sweep);
    return plot;
}
