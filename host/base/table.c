#include "host/base/table.h"

struct table *table_new(void)
{
    struct table *table = g_new0(struct table, 1);
    table->columns = g_array_new(false, false, sizeof(struct column));
    table->facts = g_array_new(false, false, sizeof(struct fact));
    table->remarks = g_array_new(false, false, sizeof(struct remark));
    table->cells = g_array_new(false, false, sizeof(struct cell));
    table->strings = g_string_chunk_new(1 << 14);
    return table;
}

void table_free(struct table *table)
{
    if (!table)
        return;
    g_array_unref(table->columns);
    g_array_unref(table->facts);
    g_array_unref(table->remarks);
    g_array_unref(table->cells);
    g_string_chunk_free(table->strings);
    g_free(table);
}

static const char *keep(struct table *table, const char *text)
{
    return text ? g_string_chunk_insert_const(table->strings, text) : NULL;
}

static struct cell keep_cell(struct table *table, struct cell cell)
{
    if (cell.type == CELL_TEXT)
        cell.text = keep(table, cell.text);
    return cell;
}

void table_put(struct table *table, const struct field *fields, size_t count)
{
    for (const struct field *field = fields; field < fields + count; field++) {
        if (table->has_columns) {
            struct cell cell = keep_cell(table, field->cell);
            g_array_append_val(table->cells, cell);
        } else {
            struct column column = {keep(table, field->column.key),
                                    keep(table, field->column.title), field->column.cut};
            g_array_append_val(table->columns, column);
        }
    }
}

void table_end_row(struct table *table)
{
    g_assert(table->cells->len % table->columns->len == 0);
    table->has_columns = true;
}

size_t table_row_count(const struct table *table)
{
    return table->columns->len ? table->cells->len / table->columns->len : 0;
}

const struct cell *table_row(const struct table *table, size_t row)
{
    return &g_array_index(table->cells, struct cell, row * table->columns->len);
}

void table_fact(struct table *table, const char *key, struct cell cell, bool in_csv)
{
    struct fact fact = {keep(table, key), keep_cell(table, cell), in_csv};
    g_array_append_val(table->facts, fact);
}

void table_origin(struct table *table, const char *source, const char *event, bool is_complete)
{
    table_fact(table, "source", cell_text(source), true);
    table_fact(table, "event", cell_text(event), true);
    table_fact(table, "lost", cell_count(0), true);
    table_fact(table, "complete", cell_flag(is_complete), true);
    table_fact(table, "samples", cell_count(0), false);
}

void table_remark(struct table *table, enum remark_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct remark remark = {kind, keep(table, text)};
    g_array_append_val(table->remarks, remark);
}

bool remarks_next(struct remarks *remarks)
{
    const GArray *all = remarks->table->remarks;
    while (remarks->next < all->len) {
        const struct remark *remark = &g_array_index(all, struct remark, remarks->next++);
        remarks->text = remark->text;
        if (remark->kind == remarks->kind)
            return true;
    }
    return false;
}
