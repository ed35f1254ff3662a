/* Rows for sites, instructions, lines or functions. */
#pragma once

#include "host/analysis/costs.h"
#include "host/analysis/sources.h"
#include "host/base/table.h"

void code_view_fill(const struct profile *profile, const struct costs *costs,
                    enum grouping grouping, size_t row_limit, struct sources *sources,
                    struct table *table);
