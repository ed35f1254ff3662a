#include <csv.h>
#include <inttypes.h>

#include "host/render/render.h"
#include "host/render/terminal.h"

static void write_text(const char *text, FILE *out)
{
    /* The apostrophe keeps a spreadsheet from running a name as a formula. */
    g_autofree char *printable = text_printable(text);
    bool is_formula = *printable && strchr("=+-@", printable[strspn(printable, " ")] ?: ' ');
    g_autofree char *guarded = g_strconcat(is_formula ? "'" : "", printable, NULL);
    if (strpbrk(guarded, ",;\""))
        csv_fwrite(out, guarded, strlen(guarded));
    else
        fputs(guarded, out);
}

static void write_cell(struct cell cell, bool *is_first, FILE *out)
{
    if (!*is_first)
        fputc(',', out);
    *is_first = false;
    switch (cell.type) {
    case CELL_NULL:
        break;
    case CELL_TEXT:
        write_text(cell.text, out);
        break;
    case CELL_FLAG:
        fputs(cell.integer ? "true" : "false", out);
        break;
    case CELL_ADDRESS:
        fputs(terminal_figure(cell).chars, out);
        break;
    case CELL_REAL:
    case CELL_SHARE:
    case CELL_FINE_SHARE:
        fprintf(out, "%.10g", cell.real);
        break;
    default:
        fprintf(out, "%" PRIu64, cell.integer);
    }
}

/* With no cells, the header. */
static void write_line(const struct table *table, const struct cell *cells, FILE *out)
{
    bool is_first = true;
    for (guint i = 0; i < table->columns->len; i++) {
        const char *key = g_array_index(table->columns, struct column, i).key;
        if (key)
            write_cell(cells ? cells[i] : cell_text(key), &is_first, out);
    }
    for (guint i = 0; i < table->facts->len; i++) {
        const struct fact *fact = &g_array_index(table->facts, struct fact, i);
        if (fact->in_csv)
            write_cell(cells ? fact->cell : cell_text(fact->key), &is_first, out);
    }
    fputc('\n', out);
}

void render_csv(const struct table *table, FILE *out)
{
    if (!table->omits_titles)
        write_line(table, NULL, out);
    for (size_t row = 0; row < table_row_count(table); row++)
        write_line(table, table_row(table, row), out);
}
