/* Rows for sites, instructions, lines or functions. */
#pragma once

#include "host/analysis/costs.h"
#include "host/analysis/sources.h"
#include "host/base/table.h"

struct code_view {
    const struct profile *profile;
    const struct costs *costs;
    enum grouping grouping;
    const uint64_t *ceilings; /* on each row's promoted fills; NULL if there are none */
};

void code_view_fill(const struct code_view *view, size_t row_limit, struct sources *sources,
                    struct table *table);
