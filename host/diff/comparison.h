/* What each source position cost before and after a change, and which differences are real. */
#pragma once

#include "host/diff/change.h"
#include "host/diff/site_match.h"

struct compared {
    struct position position;
    struct readings readings[SIDE_COUNT];
    struct cost dearest[SIDE_COUNT]; /* of its sites, memory accesses first; zeroed for none */
    double margin;                   /* a smaller difference is noise */
    double waiting;                  /* the part of the mean cost that is spinning in a runtime */
};

struct comparison {
    GArray *rows; /* struct compared: those that changed, then the dearest */
    struct compared total;
    double noise;  /* how far a run's total was assumed to stray, as a fraction of it */
    bool can_tell; /* not where a capture is incomplete */
    GStringChunk *strings;
};

/* Each side has one or more profiles of the same event. A negative `noise` takes the event's usual.
 */
struct comparison *comparison_make(const GPtrArray *const profiles[SIDE_COUNT], double noise);
void comparison_free(struct comparison *comparison);
DEFINE_AUTO(comparison)

static inline double compared_mean(const struct compared *row, enum side side)
{
    return readings_mean(&row->readings[side]);
}

static inline double compared_difference(const struct compared *row)
{
    return compared_mean(row, AFTER) - compared_mean(row, BEFORE);
}

bool compared_has_changed(const struct compared *row);
