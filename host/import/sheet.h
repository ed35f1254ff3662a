/* A CSV or TSV table of addresses and event counts. The bytes are not trusted. */
#pragma once

#include "host/import/sheet_columns.h"

enum { SHEET_AREA_LIMIT = 1 << 25 }; /* rows times columns */

/* A row that stands for an instruction, with counts or without. */
struct sheet_row {
    struct sheet_address address;
    uint32_t line;
};

struct sheet_count {
    uint32_t row;
    uint64_t events, samples; /* samples is 0 where the table does not give them */
};

struct sheet_event {
    const struct sheet_column *column;
    GArray *counts; /* struct sheet_count, none of them 0 */
    uint64_t sum;
};

struct sheet {
    GArray *rows;       /* struct sheet_row */
    GArray *events;     /* struct sheet_event, in the table's order; at least one */
    GPtrArray *notices; /* of columns that were left out */
    struct sheet_column *columns;
    GStringChunk *strings;
};

/* An error gives the line and the cause. */
struct sheet *sheet_parse(const void *bytes, size_t size, GError **error);
void sheet_free(struct sheet *sheet);
DEFINE_AUTO(sheet)
