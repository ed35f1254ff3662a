/* Rows for sites, instructions, lines or functions. */
#pragma once

#include "host/base/table.h"
#include "host/profile/costs.h"
#include "host/profile/sources.h"

struct code_view {
    const struct profile *profile;
    const struct costs *costs;
    enum grouping grouping;
    const uint64_t *ceilings; /* on each row's promoted fills; NULL if there are none */
    bool shows_landings;      /* a row also earns its place by what landed on it */
};

/* The rows of the costs that the table will have, as uint32_t: the dearest, but none that shows as
 * 0.0%, and always the one where most samples landed. */
GArray *code_view_rows(const struct code_view *view, size_t limit);

/* Without `sources`, no line is quoted. */
void code_view_fill(const struct code_view *view, size_t row_limit, struct sources *sources,
                    struct table *table);

/* Of images whose code or source lines are not known. code_view_fill does this too. */
void code_view_warn_of_blind_spots(const struct profile *profile, const struct costs *costs,
                                   struct table *table);
