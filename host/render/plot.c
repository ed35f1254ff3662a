#include "host/render/plot.h"

static void panel_clear(struct plot_panel *panel)
{
    g_array_unref(panel->dots);
}

struct plot *plot_new(const char *variable, bool is_numeric)
{
    struct plot *plot = g_new(struct plot, 1);
    *plot = (struct plot){.is_numeric = is_numeric,
                          .ticks = g_array_new(false, false, sizeof(struct plot_label)),
                          .marks = g_array_new(false, false, sizeof(struct plot_label)),
                          .panels = g_array_new(false, false, sizeof(struct plot_panel)),
                          .series = g_ptr_array_new(),
                          .strings = g_string_chunk_new(256)};
    plot->variable = g_string_chunk_insert(plot->strings, variable);
    g_array_set_clear_func(plot->panels, (GDestroyNotify)panel_clear);
    return plot;
}

void plot_add_label(struct plot *plot, GArray *labels, double x, const char *text)
{
    g_array_append_val(labels,
                       ((struct plot_label){x, g_string_chunk_insert(plot->strings, text)}));
}

struct plot_panel *plot_add_panel(struct plot *plot, const char *name, const char *meaning)
{
    struct plot_panel panel = {g_string_chunk_insert(plot->strings, name),
                               g_string_chunk_insert(plot->strings, meaning),
                               .dots = g_array_new(false, false, sizeof(struct plot_dot))};
    g_array_append_val(plot->panels, panel);
    return &g_array_index(plot->panels, struct plot_panel, plot->panels->len - 1);
}

unsigned plot_series(struct plot *plot, const char *name)
{
    char *kept = g_string_chunk_insert_const(plot->strings, name);
    guint index;
    if (g_ptr_array_find(plot->series, kept, &index))
        return index;
    g_ptr_array_add(plot->series, kept);
    return plot->series->len - 1;
}

void plot_free(struct plot *plot)
{
    if (!plot)
        return;
    g_array_unref(plot->ticks);
    g_array_unref(plot->marks);
    g_array_unref(plot->panels);
    g_ptr_array_unref(plot->series);
    table_free(plot->caption);
    g_string_chunk_free(plot->strings);
    g_free(plot);
}
