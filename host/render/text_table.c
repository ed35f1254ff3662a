#include <libsmartcols/libsmartcols.h>

#include "host/render/render.h"
#include "host/render/terminal.h"

static bool holds_figures(const struct table *table, guint column)
{
    for (size_t row = 0; row < table_row_count(table); row++)
        if (table_row(table, row)[column].type != CELL_NULL)
            return table_row(table, row)[column].type != CELL_TEXT;
    return false;
}

static void add_columns(const struct table *table, struct libscols_table *layout)
{
    for (guint i = 0; i < table->columns->len; i++) {
        const struct column *column = &g_array_index(table->columns, struct column, i);
        int flags = column->may_be_cut ? SCOLS_FL_TRUNC : 0;
        if (column->title)
            scols_table_new_column(layout, column->title, 0,
                                   holds_figures(table, i) ? SCOLS_FL_RIGHT : flags);
    }
}

static void add_row(const struct table *table, size_t row, struct libscols_table *layout)
{
    struct libscols_line *line = scols_table_new_line(layout, NULL);
    for (guint i = 0, shown = 0; i < table->columns->len; i++) {
        struct cell cell = table_row(table, row)[i];
        if (!g_array_index(table->columns, struct column, i).title)
            continue;
        scols_line_refer_data(line, shown++,
                              cell.type == CELL_TEXT ? text_printable(cell.text)
                                                     : g_strdup(terminal_figure(cell).chars));
    }
}

static void write_rows(const struct table *table, const struct terminal *terminal)
{
    struct libscols_table *layout = scols_new_table();
    scols_table_set_stream(layout, terminal->out);
    scols_table_set_column_separator(layout, "  ");
    scols_table_enable_noencoding(layout, true); /* text_printable has done it, in any locale */
    scols_table_set_termforce(layout,
                              terminal->width ? SCOLS_TERMFORCE_ALWAYS : SCOLS_TERMFORCE_NEVER);
    scols_table_set_termwidth(layout, terminal->width);
    add_columns(table, layout);
    for (size_t row = 0; row < table_row_count(table); row++)
        add_row(table, row, layout);
    scols_print_table(layout);
    scols_unref_table(layout);
}

void render_text(const struct table *table, FILE *out)
{
    struct terminal terminal = terminal_of(out);
    terminal_lead(&terminal, table);
    if (table_row_count(table))
        write_rows(table, &terminal);
    if (table->rows_left_out)
        fprintf(out, "%s in %s more row%s (report --top N)\n",
                text_percent(table->share_left_out).chars, text_count(table->rows_left_out).chars,
                text_plural(table->rows_left_out));
    terminal_remarks(&terminal, table, REMARK_DETAIL, true);
}
