/* Rows of instructions in address order, with their loops, sites and costs. */
#pragma once

#include "host/base/table.h"
#include "host/profile/costs.h"
#include "host/profile/sources.h"

struct listing_view {
    const struct profile *profile;
    const struct costs *insns; /* grouped by instruction */
    struct sources *sources;   /* NULL leaves out the rows that only people need */
    GHashTable *cost_of;       /* by struct insn */
};

/* Defines the table's columns. */
struct listing_view *listing_view_new(const struct profile *profile, const struct costs *insns,
                                      struct sources *sources, struct table *table);
void listing_view_free(struct listing_view *view);
DEFINE_AUTO(listing_view)

/* Adds the instructions from `first` up to `end` of the function around a spot. */
void listing_view_add(const struct listing_view *view, const struct spot *spot, uint32_t first,
                      uint32_t end, struct table *table);
