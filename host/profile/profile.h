/* One event's samples, added up. Its size follows the program, not the length of the run. Threads
 * and CPUs have the capture's numbers, which merge.h turns into those that users know. */
#pragma once

#include "host/base/id_set.h"
#include "host/calibration/calibration.h"
#include "host/capture/capture.h"
#include "host/profile/tally.h"

/* What to add up for each thread, besides its total. */
enum breakdown {
    BREAKDOWN_NONE,
    BREAKDOWN_TIME,
    BREAKDOWN_LOCATION,
    BREAKDOWN_CORE_LOCATION, /* for each core instead, and only where promoted fills have a ceiling
                              */
};

struct query {
    const char *event;                /* NULL for the first */
    uint64_t from_ns, until_ns;       /* from the start of the run; until_ns 0 for its end */
    const struct id_set *tids, *cpus; /* NULL for all */
    const struct skid *known_skid;    /* NULL leaves it to the calibration, or else to blame */
    bool fits_skid;                   /* even where it is calibrated */
    enum breakdown breakdown;
    unsigned most_time_bins;
};

/* Equal parts of the time that a query keeps. The last may be shorter. */
struct time_bins {
    uint64_t from_ns, until_ns, width_ns;
    unsigned count;
};

struct location_tally {
    struct tally whole; /* of the run, whatever the query's filters */
    struct tally kept;
    bool is_waiting; /* see waiting.h */
};

/* A thread on a CPU. */
struct seat {
    int32_t tid, cpu;
    struct tally all, working;
};

struct profile {
    struct capture *capture;
    struct query query;
    uint32_t event_index;
    const struct run_event *event;
    const struct skid *known_skid;
    struct calibration *calibration; /* of the machine that was recorded, or NULL */
    struct skid calibrated_skid;     /* in use if known_skid points here */
    bool is_filtered;
    enum breakdown breakdown;
    bool omits_cpus; /* the recording or the query did */
    bool has_mpi_samples;
    struct tally total;
    struct tally *member_wholes; /* of each merged input, whatever the filters */
    struct numbering locations;  /* struct location_tally, by location */
    struct numbering seats;      /* struct seat */

    /* struct location_tally, by the profile_cell_key of a main thread and a location's number */
    struct numbering main_cells;

    /* Events, by profile_cell_key. A row is a thread, or a core or NO_ID. A column is a time bin,
     * or a location's number. */
    struct numbering cells;
    struct time_bins bins;

    guint scanned_blocks;
    const struct profile *heat; /* of blame_heat_event, if the caller keeps one; or NULL */
};

static inline uint64_t profile_cell_key(int32_t tid, uint32_t column)
{
    return (uint64_t)(uint32_t)tid << 32 | column;
}

#define PROMOTING_EVENT "CODE_CACHE_MISS"

/* One of KNC's two data-read fills, which may include promoted code reads. */
bool profile_may_hold_promotions(const struct profile *profile);

/* Some events as a part of the total. */
static inline double profile_share(const struct profile *profile, double events)
{
    return events / (double)MAX(profile->total.events, 1);
}

/* Borrows the capture, and the query's skid and threads. */
struct profile *profile_load(struct capture *capture, const struct query *query, GError **error);
void profile_free(struct profile *profile);
DEFINE_AUTO(profile)

/* Adds only the samples that capture_extend has brought since. Not for a breakdown by time, whose
 * bins would change. */
void profile_catch_up(struct profile *profile);

/* At most so many. */
struct time_bins profile_bins(const struct profile *profile, unsigned most);

/* The part of the time for which a PMU event had a counter: 1 unless it had to share one. Weights
 * and counts are divided by it. */
double profile_running_share(const struct capture *capture, uint32_t event);
