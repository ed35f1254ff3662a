/* Counts a command at each combination of some parameters' values. */
#pragma once

#include "host/stat/parameter.h"
#include "host/stat/stat.h"

enum { SWEEP_PARAMETER_LIMIT = 8 };

/* One figure over a point's repeats. All are NAN if no repeat gave it. */
struct spread {
    struct estimate median; /* with the least share of any repeat */
    double least, most;
    double deviation; /* the sample's standard one; NAN for a single repeat */
};

struct point {
    unsigned choices[SWEEP_PARAMETER_LIMIT]; /* of each parameter's values */
    char *label;                             /* n=4, size=1M */
    char *failure;                           /* or NULL */
    unsigned repeats;                        /* those that ended well */
    struct spread *spreads;                  /* for each term; NULL if there were none */
};

struct sweep_job {
    struct stat_job stat;        /* {NAME} may stand in its command, variables, folder and model */
    const GPtrArray *parameters; /* the last varies fastest */
    unsigned repeats;
    void (*point_begins)(const struct point *point, unsigned index, unsigned count);
};

struct sweep {
    const GPtrArray *parameters;
    char *command;
    unsigned repeats, planned_points;
    GArray *points;            /* struct point: those that were finished, or failed */
    struct stat_result *first; /* of all runs: it has the terms and the target */
};

/* A point that fails is kept as such, and the sweep goes on. An error beside a result says why it
 * stopped early, as does a signal; NULL if nothing was counted at all. */
struct sweep *sweep_run(const struct sweep_job *job, int *stop_signal, GError **error);
void sweep_free(struct sweep *sweep);
DEFINE_AUTO(sweep)

static inline struct point *sweep_point(const struct sweep *sweep, unsigned index)
{
    return &g_array_index(sweep->points, struct point, index);
}

unsigned sweep_failures(const struct sweep *sweep);
