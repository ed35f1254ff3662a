#include "host/stat/sweep_table.h"

#include <math.h>

#include "host/base/rounding.h"
#include "host/base/text.h"
#include "host/calibration/pricing.h"
#include "host/calibration/store.h"
#include "host/stat/showing.h"

static const struct spread no_spread = {{NAN, NAN, 1, NAN}, NAN, NAN, NAN};

bool sweep_table_has_key(const char *name)
{
    static const char *const keys[] = {
        "name",   "value", "min",    "max",   "deviation", "kind", "status",  "repeats",
        "scaled", "error", "source", "event", "complete",  "lost", "seconds", NULL};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_strv_contains(keys, lower);
}

static void warn_of_miscounts(const struct stat_result *result, struct table *table)
{
    AUTO(calibration) *calibration = store_find(result->run->machine_id);
    for (guint i = 0; calibration && i < result->terms->len; i++)
        if (term_at(result->terms, i)->event)
            pricing_warn_of(calibration, term_at(result->terms, i)->name, table);
}

static struct table *new_table(const struct sweep *sweep)
{
    struct table *table = table_new();
    bool is_whole = sweep->points->len == sweep->planned_points;
    showing_origin(sweep->first, sweep->command, is_whole && !sweep_failures(sweep), table);
    table_fact(table, "points", cell_count(sweep->points->len), false);
    if (sweep->repeats > 1)
        table_remark(table, REMARK_HEADING,
                     "Each figure is the median of %u repeats. In a table +- is half their range, "
                     "and in a plot a bar spans it.",
                     sweep->repeats);
    if (!is_whole)
        table_remark(table, REMARK_WARNING,
                     "The sweep is incomplete: it stopped after %u of %u points.",
                     sweep->points->len, sweep->planned_points);
    bool is_scaled = false;
    for (guint i = 0; i < sweep->points->len; i++) {
        const struct point *point = sweep_point(sweep, i);
        if (point->failure)
            table_remark(table, REMARK_WARNING, "%s failed: %s.", point->label, point->failure);
        for (guint term = 0; point->spreads && term < sweep->first->terms->len; term++)
            is_scaled |= point->spreads[term].median.share < 1;
    }
    showing_scaling(sweep->first, is_scaled, table);
    warn_of_miscounts(sweep->first, table);
    return table;
}

/* A number only where it reads as it was typed. */
static struct cell parameter_cell(const struct parameter *parameter, unsigned choice)
{
    const char *text = parameter->texts->pdata[choice];
    double number = parameter_number(parameter, choice);
    g_autofree char *whole = g_strdup_printf("%.0f", number);
    g_autofree char *real = g_strdup_printf("%.10g", number);
    if (number >= 0 && number < 0x1p53 && g_str_equal(text, whole))
        return cell_integer(CELL_ID, (uint64_t)number, true);
    return !isnan(number) && g_str_equal(text, real) ? cell_real(CELL_REAL, number, true)
                                                     : cell_text(text);
}

static const char *keep(struct table *table, const char *first, const char *second)
{
    g_autofree char *text = g_strconcat(first, second, NULL);
    return g_string_chunk_insert_const(table->strings, text);
}

static void put_data(struct table *table, const struct sweep *sweep, const struct point *point,
                     unsigned index)
{
    for (guint i = 0; i < sweep->parameters->len; i++) {
        const struct parameter *parameter = sweep->parameters->pdata[i];
        double bytes = parameter_number(parameter, point->choices[i]);
        TABLE_PUT(table, {{parameter->name}, parameter_cell(parameter, point->choices[i])});
        if (parameter->is_size)
            TABLE_PUT(table, {{keep(table, parameter->name, "_bytes")},
                              cell_integer(CELL_COUNT, rounding_down(fabs(bytes)), bytes >= 0)});
    }
    const struct term *term = term_at(sweep->first->terms, index);
    const struct spread *spread = point->spreads ? &point->spreads[index] : &no_spread;
    const struct estimate *median = &spread->median;
    TABLE_PUT(table, {{"name"}, cell_text(term->name)},
              {{"value"}, showing_data_cell(term, median->value)},
              {{"min"}, showing_data_cell(term, spread->least)},
              {{"max"}, showing_data_cell(term, spread->most)},
              {{"deviation"}, cell_real(CELL_REAL, spread->deviation, !isnan(spread->deviation))},
              {{"repeats"}, cell_count(point->repeats)},
              {{"kind"}, cell_text(showing_kind(sweep->first, term))},
              {{"status"}, cell_text(point->spreads ? showing_status(term, median) : "failed")},
              {{"scaled"}, cell_flag(median->share < 1 && !isnan(median->value))},
              {{"error"}, cell_text(point->failure)});
    table_end_row(table);
}

struct table *sweep_table_of_data(const struct sweep *sweep)
{
    struct table *table = new_table(sweep);
    g_autoptr(GArray) shown = showing_terms(sweep->first, PER_RUN);
    put_data(table, sweep, &(struct point){0}, 0);
    for (guint i = 0; i < sweep->points->len; i++)
        for (guint k = 0; k < shown->len; k++)
            put_data(table, sweep, sweep_point(sweep, i), g_array_index(shown, unsigned, k));
    return table;
}

static void put_point(struct table *table, const struct sweep *sweep, const struct point *point,
                      const GArray *shown)
{
    for (guint i = 0; i < sweep->parameters->len; i++) {
        const struct parameter *parameter = sweep->parameters->pdata[i];
        TABLE_PUT(table, {{.title = parameter->name},
                          cell_text(parameter->texts->pdata[point->choices[i]])});
    }
    for (guint i = 0; i < shown->len; i++) {
        unsigned index = g_array_index(shown, unsigned, i);
        const struct term *term = term_at(sweep->first->terms, index);
        const struct spread *spread = point->spreads ? &point->spreads[index] : &no_spread;
        double range = spread->most - spread->least;
        double share = range == 0 ? 0 : range / 2 / fabs(spread->median.value);
        TABLE_PUT(table, {{.title = term->name}, showing_text_cell(term, spread->median.value)},
                  {{.title = sweep->repeats > 1 ? "+-" : NULL},
                   cell_real(CELL_SHARE, share, point->repeats > 1 && isfinite(share))});
    }
    table_end_row(table);
}

struct table *sweep_table_of_points(const struct sweep *sweep)
{
    struct table *table = new_table(sweep);
    g_autoptr(GArray) shown = showing_columns(sweep->first, PER_RUN);
    put_point(table, sweep, &(struct point){0}, shown);
    for (guint i = 0; i < sweep->points->len; i++)
        put_point(table, sweep, sweep_point(sweep, i), shown);
    for (guint i = 0; i < shown->len; i++) {
        const struct term *term = term_at(sweep->first->terms, g_array_index(shown, unsigned, i));
        g_autofree char *absence = showing_obstacle(sweep->first, term);
        if (absence)
            table_remark(table, REMARK_WARNING, "%s is %s.", term->name, absence);
    }
    return table;
}
