/* The rows and cells of a CSV or TSV table, from its header on. The bytes are not trusted. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "host/base/cleanup.h"

enum {
    SHEET_SIZE_LIMIT = 256 << 20,
    SHEET_TITLE_LINE_LIMIT = 1000,
    SHEET_COLUMN_LIMIT = 1024,
    SHEET_CELL_LIMIT = 1 << 16, /* bytes */
};

/* Cells have no space around them, and each run of any space inside is one ' '. */
struct sheet_line {
    uint32_t number; /* from 1, of the line that the row begins on */
    uint32_t count;  /* without the empty cells at its end; never 0 */
    const char *cells[SHEET_COLUMN_LIMIT];
};

static inline const char *sheet_cell(const struct sheet_line *line, uint32_t column)
{
    return column < line->count ? line->cells[column] : "";
}

struct sheet_text;

/* Finds the header and its delimiter. Borrows the bytes. */
struct sheet_text *sheet_text_open(const void *bytes, size_t size, GError **error);
void sheet_text_free(struct sheet_text *text);
DEFINE_AUTO(sheet_text)

/* Visits the header and then each row that is not empty, until `visit` fails. An error begins with
 * the line. */
typedef bool sheet_visitor(const struct sheet_line *line, void *context, GError **error);
bool sheet_text_read(const struct sheet_text *text, sheet_visitor *visit, void *context,
                     GError **error);
