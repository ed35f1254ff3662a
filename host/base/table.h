/* A result. Analysis fills it once; text, CSV and JSON only render it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "host/base/cleanup.h"

/* The type also says how text shows the value. CSV and JSON always hold the plain one. */
enum cell_type {
    CELL_NULL,
    CELL_TEXT,
    CELL_FLAG,
    CELL_ID,       /* an integer that names something */
    CELL_COUNT,    /* an integer that counts something */
    CELL_DURATION, /* ns */
    CELL_ADDRESS,
    CELL_REAL,
    CELL_SHARE,      /* a fraction of 1 */
    CELL_FINE_SHARE, /* one that matters even when it is tiny */
};

struct cell {
    enum cell_type type;
    union {
        const char *text;
        uint64_t integer;
        double real;
    };
};

/* How text gives way on a narrow terminal. */
enum cut {
    CUT_LAST, /* after all others, and in the middle */
    CUT_END,
    CUT_WRAP,     /* never: the last column may go on over more lines */
    CUT_FUNCTION, /* parameters and scopes first */
};

struct column {
    const char *key;   /* in CSV and JSON; NULL leaves it out of those */
    const char *title; /* in text; NULL leaves it out of that */
    enum cut cut;
};

/* A value that describes the whole table. */
struct fact {
    const char *key;
    struct cell cell;
    bool in_csv; /* repeated in every row there */
};

enum remark_kind {
    REMARK_HEADING, /* what was measured */
    REMARK_FINDING, /* the answer */
    REMARK_DETAIL,  /* after the rows, unwrapped, and in text only */
    REMARK_NOTE,    /* after those, wrapped, and in text only; a paragraph goes on while indented */
    REMARK_WARNING, /* a reason to doubt the figures; shown with every format */
};

struct remark {
    enum remark_kind kind;
    const char *text;
};

struct table {
    GArray *columns, *facts, *remarks;
    GArray *cells; /* row after row */
    GStringChunk *strings;
    bool has_columns;
    bool omits_titles;    /* in text and CSV, for rows that go on from another table */
    size_t text_rows;     /* text shows only so many; 0 for all */
    size_t rows_left_out; /* where only the top ones were asked for */
    double share_left_out;
};

struct table *table_new(void);
void table_free(struct table *table);
DEFINE_AUTO(table)

/* A row as it is being built: each cell beside its column, so the two cannot get out of step. */
struct field {
    struct column column;
    struct cell cell;
};

/* Adds cells to the current row. Text is copied. */
void table_put(struct table *table, const struct field *fields, size_t count);
#define TABLE_PUT(table, ...)                                                                      \
    table_put(table, (const struct field[]){__VA_ARGS__},                                          \
              sizeof((const struct field[]){__VA_ARGS__}) / sizeof(struct field))

/* The first row only defines the columns, so that a table with no rows has them too: build it from
 * blank values. */
void table_end_row(struct table *table);

size_t table_row_count(const struct table *table);
const struct cell *table_row(const struct table *table, size_t row);

void table_fact(struct table *table, const char *key, struct cell cell, bool in_csv);

/* The facts that every result has, for one that rests on no samples. The texts may be NULL. */
void table_origin(struct table *table, const char *source, const char *event, bool is_complete);

void table_remark(struct table *table, enum remark_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Walks those of one kind: `for (struct remarks each = {table, kind}; remarks_next(&each);)`. */
struct remarks {
    const struct table *table;
    enum remark_kind kind;
    const char *text;
    guint next;
};

bool remarks_next(struct remarks *remarks);

/* A cell of CELL_NULL where the value is not `known`. */
static inline struct cell cell_integer(enum cell_type type, uint64_t value, bool known)
{
    return (struct cell){.type = known ? type : CELL_NULL, .integer = value};
}

static inline struct cell cell_real(enum cell_type type, double value, bool known)
{
    return (struct cell){.type = known ? type : CELL_NULL, .real = value};
}

static inline struct cell cell_text(const char *text)
{
    return (struct cell){.type = text ? CELL_TEXT : CELL_NULL, .text = text};
}

static inline struct cell cell_count(uint64_t count)
{
    return cell_integer(CELL_COUNT, count, true);
}

static inline struct cell cell_flag(bool flag)
{
    return cell_integer(CELL_FLAG, flag, true);
}
