#include "host/render/panel.h"

#include <stdlib.h>

#include "host/render/render.h"
#include "host/render/shorten.h"

/* The titles and three sites. The heatmap gives way to those. */
enum { LEAST_TABLE_ROWS = 4 };

/* Names are printable by now, so an escape begins a colour, which takes no room. */
static char *clip(const char *line, size_t width)
{
    GString *kept = g_string_new(NULL);
    for (const char *at = line; *at;) {
        size_t length = *at == '\033' ? strcspn(at, "m") + 1 : strcspn(at, "\033");
        g_autofree char *piece = g_strndup(at, length);
        at += strlen(piece);
        size_t needed = *piece == '\033' ? 0 : shorten_width(piece);
        g_autofree char *fitting = needed > width ? shorten_end(piece, width) : NULL;
        if (width || !needed)
            g_string_append(kept, fitting ?: piece);
        width -= MIN(width, needed);
    }
    return g_string_free(kept, false);
}

/* A narrow window loses figures before it loses the source line. */
static void draw_sites(const struct table *sites, const struct terminal *terminal)
{
    static const struct {
        const char *title;
        unsigned least_width;
    } extras[] = {{"+/-", 76}, {"ADDRESS", 68}, {"RAW", 58}, {"KIND", 48}};
    g_autoptr(GArray) columns = g_array_copy(sites->columns);
    for (guint i = 0; i < columns->len; i++) {
        struct column *column = &g_array_index(columns, struct column, i);
        for (size_t k = 0; k < G_N_ELEMENTS(extras); k++)
            if (terminal->width < extras[k].least_width &&
                g_strcmp0(column->title, extras[k].title) == 0)
                column->title = NULL;
    }
    struct table narrowed = *sites;
    narrowed.columns = columns;
    render_text_rows(&narrowed, terminal);
}

/* The lines of the heatmap, or else of the table. */
static GStrv draw(const struct glance *glance, bool draws_heatmap, struct terminal terminal)
{
    char *text = NULL;
    size_t size = 0;
    terminal.out = open_memstream(&text, &size);
    if (draws_heatmap)
        render_heatmap_cells(glance->cores, &terminal);
    else if (table_row_count(glance->sites))
        draw_sites(glance->sites, &terminal);
    fclose(terminal.out);
    GStrv lines = g_strsplit(g_strchomp(text), "\n", -1);
    free(text);
    return lines;
}

static void add_lines(GPtrArray *panel, char *const *lines, unsigned width, unsigned most_rows)
{
    for (; *lines && panel->len < most_rows; lines++)
        g_ptr_array_add(panel, clip(*lines, width));
}

static void add_glance(GPtrArray *panel, const struct glance *glance, struct terminal terminal,
                       unsigned most_rows)
{
    g_autofree char *heading = text_printable(glance->heading);
    add_lines(panel, (char *[]){heading, NULL}, terminal.width, most_rows);
    g_auto(GStrv) map = draw(glance, true, terminal);
    g_auto(GStrv) sites = draw(glance, false, terminal);
    if (panel->len + g_strv_length(map) + LEAST_TABLE_ROWS <= most_rows)
        add_lines(panel, map, terminal.width, most_rows);
    if (panel->len + 1 < most_rows) /* titles alone say nothing */
        add_lines(panel, sites, terminal.width, most_rows);
}

GPtrArray *panel_lines(const char *status, const struct glance *glance, struct terminal terminal,
                       unsigned most_rows)
{
    GPtrArray *panel = g_ptr_array_new_with_free_func(g_free);

    /* A bar sets the view apart from the command's output. */
    g_autofree char *padding =
        g_strnfill(terminal.width - MIN(terminal.width, strlen(status)), ' ');
    g_autofree char *bar =
        glance ? g_strconcat("\033[7m", status, padding, "\033[0m", NULL) : g_strdup(status);
    g_ptr_array_add(panel, clip(bar, terminal.width));
    if (glance)
        add_glance(panel, glance, terminal, most_rows);
    return panel;
}
