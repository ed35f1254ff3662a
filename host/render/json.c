#include <jansson.h>

#include "host/render/render.h"
#include "host/render/terminal.h"

enum { JSON_FLAGS = JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10) };

static json_t *string_of(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

static json_t *value_of(struct cell cell)
{
    switch (cell.type) {
    case CELL_NULL:
        return json_null();
    case CELL_TEXT:
        return string_of(cell.text);
    case CELL_FLAG:
        return json_boolean(cell.integer);
    case CELL_ADDRESS:
        return json_string_nocheck(terminal_figure(cell).chars);
    case CELL_REAL:
    case CELL_SHARE:
    case CELL_FINE_SHARE:
        return json_real(cell.real) ?: json_null();
    default:
        return json_integer((json_int_t)MIN(cell.integer, INT64_MAX));
    }
}

static json_t *remarks_of(const struct table *table, enum remark_kind kind)
{
    json_t *texts = json_array();
    for (struct remarks each = {table, kind}; remarks_next(&each);)
        json_array_append_new(texts, string_of(each.text));
    return texts;
}

/* Row by row, so that a large table is never in memory twice. */
void render_json(const struct table *table, FILE *out)
{
    json_auto_t *head = json_object();
    for (guint i = 0; i < table->facts->len; i++) {
        const struct fact *fact = &g_array_index(table->facts, struct fact, i);
        json_object_set_new(head, fact->key, value_of(fact->cell));
    }
    json_object_set_new(head, "headings", remarks_of(table, REMARK_HEADING));
    json_object_set_new(head, "findings", remarks_of(table, REMARK_FINDING));
    json_object_set_new(head, "warnings", remarks_of(table, REMARK_WARNING));
    fputc('{', out);
    json_dumpf(head, out, JSON_FLAGS | JSON_EMBED);
    fputs(", \"rows\": [", out);

    json_auto_t *object = json_object();
    for (size_t row = 0; row < table_row_count(table); row++) {
        for (guint i = 0; i < table->columns->len; i++) {
            const char *key = g_array_index(table->columns, struct column, i).key;
            if (key)
                json_object_set_new_nocheck(object, key, value_of(table_row(table, row)[i]));
        }
        fputs(row ? ",\n" : "\n", out);
        json_dumpf(object, out, JSON_FLAGS);
    }
    fputs("\n]}\n", out);
}
