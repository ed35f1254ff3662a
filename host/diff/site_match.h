/* Matches the sites of runs before a change with those of runs after it.
 *
 * The sites of one source line make one position, which is what survives unrolling or a gather that
 * becomes a load. Without lines a position is a site if the binary is the same, and otherwise a
 * function.
 */
#pragma once

#include "host/profile/costs.h"

enum side { BEFORE, AFTER, SIDE_COUNT };

struct site_list {
    enum side side;
    const struct costs *sites;
    uint32_t *positions; /* set for each row; free with g_free */
};

struct position {
    const char *function;       /* in the source; after the change if it is still there */
    unsigned lines[SIDE_COUNT]; /* 0 where that build has none for it, or it was never sampled */
    bool is_whole_function;
};

/* An array of struct position. Their names are put in `strings`. */
GArray *site_match(struct site_list *lists, unsigned count, GStringChunk *strings);
