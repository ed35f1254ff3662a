/* Attributed events by seat, time and site at once, so that a viewer can filter by adding up. */
#pragma once

#include "host/profile/costs.h"

struct cube_cell {
    uint64_t index; /* (seat * bin_count + bin) * column_count + column */
    uint64_t quanta;
};

/* Seats are numbered as in the profile. */
struct cube {
    unsigned bin_count, column_count;
    uint64_t bin_ns;
    double quantum; /* events; at most a quarter of a mean sample */
    GArray *cells;  /* struct cube_cell, by rising index; none is empty */
};

/* `rows` holds the rows of `sites` that get a column, as uint32_t; a last column takes the rest.
 * Time bins widen until there are no more than `most_cells`, or one bin is left. */
struct cube *cube_build(const struct profile *profile, const struct blame *blame,
                        const struct costs *sites, const GArray *rows, size_t most_cells);
void cube_free(struct cube *cube);
