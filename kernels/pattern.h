/* Index patterns, and the tables that they index. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { PATTERN_GROUP = 8 }; /* doubles in the widest vector */

enum pattern_kind {
    PATTERN_UNIFORM,
    PATTERN_CONTIGUOUS,
    PATTERN_STRIDED,
    PATTERN_CLUSTERED,
    PATTERN_RANDOM,
};

struct pattern {
    enum pattern_kind kind;
    size_t stride; /* in elements */
    uint64_t seed;
};

/* Ends with NULL. */
extern const char *const pattern_names[];

/* Index number `position` into a table of `elements`. */
int32_t pattern_index(const struct pattern *pattern, size_t position, size_t elements);

/* Fill an array on all threads. */
void pattern_fill_indices(const struct pattern *pattern, int32_t *indices, size_t count,
                          size_t elements);
void pattern_fill_table(double *table, size_t elements);

/* What a table holds, so that a check need not read it. Small integers add up exactly in any
 * order, which gives every form the same checksum. */
static inline double pattern_table_value(size_t element)
{
    return (double)(1 + (uint32_t)element % 1021);
}
