/* The table of `micprof diff`. */
#pragma once

#include "host/base/table.h"
#include "host/diff/comparison.h"

/* Whether all the profiles measure the same thing. Their captures need a `path`. */
bool diff_check(const GPtrArray *const profiles[SIDE_COUNT], GError **error);

/* With the first `row_limit` rows of the comparison. */
struct table *diff_build(const GPtrArray *const profiles[SIDE_COUNT],
                         const struct comparison *comparison, size_t row_limit);
