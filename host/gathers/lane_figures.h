/* What a site's lanes did, from the sums that the classifier keeps. */
#pragma once

#include "host/binary/indices.h"
#include "host/profile/profile.h"

enum lane_origin { ORIGIN_NONE, ORIGIN_BINARY, ORIGIN_SAMPLED, ORIGIN_MODEL };

/* Means are for one execution, and NAN where they are not known. */
struct lane_figures {
    enum lane_origin origin;
    enum shape_pattern pattern;
    double mix[SHAPE_UNKNOWN]; /* of the executions whose pattern could be told */
    int64_t stride;            /* in bytes; 0 unless the pattern has one */
    double lines, pages, active_lanes;

    /* From a run only */
    uint64_t vectors; /* that were read */
    uint64_t span;    /* bytes from the lowest address to the highest, in one process */
    uint64_t lowest, highest;
    double reach;                /* bytes over which successive executions range */
    double far_lines, new_pages; /* see struct shape */
    enum shape_backing backing;
};

/* Whether they come from a run, and from enough of it to act on. */
static inline bool lane_figures_are_firm(const struct lane_figures *figures)
{
    enum { FEWEST_VECTORS = 24 };
    return figures->origin == ORIGIN_MODEL || figures->vectors >= FEWEST_VECTORS;
}

struct lane_figures lane_figures_of_code(const struct indices *indices);

/* A capture's shapes within a profile's filters, by site. */
struct lane_records;

struct lane_records *lane_records_read(const struct profile *profile);
void lane_records_free(struct lane_records *records);
DEFINE_AUTO(lane_records)

/* The files that they lie in, as struct capture_image; each is open. */
const GPtrArray *lane_records_files(const struct lane_records *records);

/* With ORIGIN_NONE for a site that has none. */
struct lane_figures lane_records_find(const struct lane_records *records, const struct insn *site);

const char *lane_figures_pattern_name(enum shape_pattern pattern);

/* NULL for ORIGIN_NONE. */
const char *lane_figures_origin_name(enum lane_origin origin);
