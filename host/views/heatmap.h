/* An event over hardware threads and cores, over threads and time, or over threads and sites. */
#pragma once

#include "host/base/table.h"
#include "host/profile/profile.h"

enum heatmap_kind { HEATMAP_CORE, HEATMAP_TIME, HEATMAP_SITE };

/* The agent's core, under the last row of its host. Threads that shared it have a star in their
 * label. */
struct heatmap_mark {
    unsigned row, column;
};

struct heatmap {
    struct table *table; /* a row for each CPU's or thread's cell, with the facts and remarks */
    const char *row_title, *column_title, *cell_title;
    const char *noun; /* of the values */
    GPtrArray *row_labels, *column_labels;
    double *values;            /* row after row; NAN where a core lacks that hardware thread */
    enum cell_type value_type; /* CELL_COUNT or CELL_DURATION */
    GArray *marks;             /* struct heatmap_mark, by rising row */
    bool has_row_totals;
    bool has_bare_tids; /* as the rows' labels */
    bool is_modelled;
    bool has_bare_labels; /* a row's label needs the row title before it */
    bool labels_starts;   /* a column's label names where it starts, as a time does */
    bool has_rest;        /* the last column sums many others, so it does not set the scale */
};

/* Sets the breakdown that the profile will need. */
void heatmap_prepare(struct query *query, enum heatmap_kind kind);

struct heatmap *heatmap_build(const struct profile *profile, enum heatmap_kind kind);
void heatmap_free(struct heatmap *heatmap);
DEFINE_AUTO(heatmap)

/* The top of the scale. */
double heatmap_largest(const struct heatmap *heatmap);

struct cell heatmap_amount(const struct heatmap *heatmap, double value);

static inline double *heatmap_cell(const struct heatmap *heatmap, size_t row, size_t column)
{
    return &heatmap->values[row * heatmap->column_labels->len + column];
}
