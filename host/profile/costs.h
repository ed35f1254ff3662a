/* What each site, instruction, line or function cost, before and after blame. */
#pragma once

#include "host/profile/blame.h"

enum grouping { GROUP_SITE, GROUP_INSN, GROUP_LINE, GROUP_FUNCTION };

struct cost {
    struct spot spot;          /* stands for the group */
    struct source_place place; /* set for GROUP_LINE only, since finding it is slow */
    struct tally raw;
    uint64_t attributed;
    double low, high;  /* the 95% interval of `attributed` */
    uint32_t twin;     /* the row that the samples cannot tell it from, or NUMBERING_NONE */
    bool is_ambiguous; /* much of it could be another's: the twin's, or unresolved */
    bool is_suspect;   /* it may well have a noticeable share */
};

struct costs {
    GArray *rows;     /* struct cost, dearest first; none is empty */
    uint32_t *row_of; /* for each of the blame's spots; NUMBERING_NONE if its row was empty */
};

/* Both `raw` and `attributed` add up to the profile's total exactly. */
struct costs *costs_group(const struct profile *profile, const struct blame *blame,
                          enum grouping grouping);
void costs_free(struct costs *costs);
DEFINE_AUTO(costs)

static inline const struct cost *costs_row(const struct costs *costs, size_t row)
{
    return &g_array_index(costs->rows, struct cost, row);
}
