#include <libsmartcols/libsmartcols.h>
#include <stdlib.h>

#include "host/render/render.h"
#include "host/render/shorten.h"
#include "host/render/terminal.h"

#define SEPARATOR "  "

enum { READABLE_WIDTH = 24, NARROWEST_WIDTH = 10 };

/* A column that text shows. */
struct shown {
    const struct column *column;
    guint index;
    bool holds_figures;
    size_t width;
};

static size_t rows_shown(const struct table *table)
{
    return table->text_rows ?: table_row_count(table);
}

static bool holds_figures(const struct table *table, guint column)
{
    for (size_t row = 0; row < rows_shown(table); row++)
        if (table_row(table, row)[column].type != CELL_NULL)
            return table_row(table, row)[column].type != CELL_TEXT;

    /* Rows that come in parts keep their alignment by a title that is padded. */
    return *g_array_index(table->columns, struct column, column).title == ' ';
}

static char *text_of(struct cell cell)
{
    return cell.type == CELL_TEXT ? text_printable(cell.text)
                                  : g_strdup(terminal_figure(cell).chars);
}

static GArray *shown_columns(const struct table *table)
{
    GArray *columns = g_array_new(false, false, sizeof(struct shown));
    for (guint i = 0; i < table->columns->len; i++) {
        const struct column *column = &g_array_index(table->columns, struct column, i);
        if (column->title)
            g_array_append_val(columns,
                               ((struct shown){column, i, holds_figures(table, i), SIZE_MAX}));
    }
    return columns;
}

/* Narrows the widest text columns, to no less than `floor`. Returns the excess that is left. The
 * first column names the row, so `takes_any` spares it. */
static size_t narrow(GArray *columns, size_t excess, size_t floor, bool takes_any)
{
    for (; excess; excess--) {
        struct shown *widest = NULL;
        for (guint i = 0; i < columns->len; i++) {
            struct shown *shown = &g_array_index(columns, struct shown, i);
            if (!shown->holds_figures && ((takes_any && i > 0) || shown->column->cut != CUT_LAST) &&
                shown->width > MAX(floor, strlen(shown->column->title)) &&
                (!widest || shown->width > widest->width))
                widest = shown;
        }
        if (!widest)
            break;
        widest->width--;
    }
    return excess;
}

static void fit(const struct table *table, GArray *columns, size_t room)
{
    size_t total = 0;
    for (guint i = 0; i < columns->len; i++) {
        struct shown *shown = &g_array_index(columns, struct shown, i);
        shown->width = strlen(shown->column->title);
        for (size_t row = 0; row < rows_shown(table); row++) {
            g_autofree char *text = text_of(table_row(table, row)[shown->index]);
            size_t width = shorten_width(text);
            shown->width = MAX(shown->width, width);
        }
        total += shown->width + (i ? strlen(SEPARATOR) : 0);
    }
    size_t excess = narrow(columns, total - MIN(total, room), READABLE_WIDTH, false);
    narrow(columns, excess, NARROWEST_WIDTH, true);
}

static char *wrapped(const char *text, size_t width)
{
    GString *lines = g_string_new(text);
    terminal_wrap(lines, MIN(width, UINT_MAX));
    return g_string_free(lines, false);
}

static void add_row(const struct cell *cells, const GArray *columns, struct libscols_table *layout)
{
    static char *(*const shorteners[])(const char *, size_t) = {[CUT_LAST] = shorten_middle,
                                                                [CUT_END] = shorten_end,
                                                                [CUT_WRAP] = wrapped,
                                                                [CUT_FUNCTION] = shorten_function};
    struct libscols_line *line = scols_table_new_line(layout, NULL);
    for (guint i = 0; i < columns->len; i++) {
        const struct shown *shown = &g_array_index(columns, struct shown, i);
        g_autofree char *text = text_of(cells[shown->index]);
        scols_line_refer_data(line, i, shorteners[shown->column->cut](text, shown->width));
    }
}

void render_text_rows(const struct table *table, const struct terminal *terminal)
{
    struct libscols_table *layout = scols_new_table();
    scols_table_set_stream(layout, terminal->out);
    scols_table_set_column_separator(layout, SEPARATOR);

    /* text_printable has done it. But unencoded bytes that the locale cannot read hang
     * libsmartcols. */
    scols_table_enable_noencoding(layout, MB_CUR_MAX > 1);
    scols_table_set_termforce(layout,
                              terminal->width ? SCOLS_TERMFORCE_ALWAYS : SCOLS_TERMFORCE_NEVER);
    scols_table_set_termwidth(layout, terminal->width);
    scols_table_enable_nowrap(layout, true); /* where even the narrowest columns do not fit */
    g_autoptr(GArray) columns = shown_columns(table);
    if (terminal->width)
        fit(table, columns, terminal->width);
    for (guint i = 0; i < columns->len; i++) {
        const struct shown *shown = &g_array_index(columns, struct shown, i);
        struct libscols_column *column = scols_table_new_column(
            layout, shown->column->title, 0, shown->holds_figures ? SCOLS_FL_RIGHT : 0);
        if (table->omits_titles) /* the titles still set the widths */
            scols_column_set_whint(column, (double)strlen(shown->column->title));
        if (shown->column->cut == CUT_WRAP) {
            scols_column_set_flags(column, SCOLS_FL_WRAP);
            scols_column_set_wrapfunc(column, scols_wrapnl_chunksize, scols_wrapnl_nextchunk, NULL);
            scols_column_set_safechars(column, "\n");
        }
    }
    scols_table_enable_noheadings(layout, table->omits_titles);
    for (size_t row = 0; row < rows_shown(table); row++)
        add_row(table_row(table, row), columns, layout);
    scols_print_table(layout);
    scols_unref_table(layout);
}

void render_text(const struct table *table, FILE *out)
{
    struct terminal terminal = terminal_of(out);
    terminal_lead(&terminal, table);
    if (table_row_count(table))
        render_text_rows(table, &terminal);
    if (table->rows_left_out)
        fprintf(out, "%s in %s more row%s (report --top N)\n",
                table->share_left_out < 0.001 ? "Under 0.1%"
                                              : text_percent(table->share_left_out).chars,
                text_count(table->rows_left_out).chars, text_plural(table->rows_left_out));
    terminal_remarks(&terminal, table, REMARK_DETAIL, true);
    terminal_remarks(&terminal, table, REMARK_NOTE, false);
}
