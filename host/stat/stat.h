/* Counts events over a command, a process or whole CPUs, and works out the metrics. */
#pragma once

#include "host/record/follow.h"
#include "host/stat/estimates.h"
#include "host/stat/wishes.h"

struct stat_result;

/* All but the first two may be zero. */
struct stat_job {
    const struct endpoint *endpoint;
    const struct request *request; /* its `events` and `group` may both be given */
    struct wishes wishes;          /* the metrics and settings; the rest is filled in */
    enum grain by;
    uint32_t interval_ms;
    bool repeats; /* run the command once for each turn, so that every count is exact */

    const struct signals *signals;   /* for a caller that holds them over several jobs */
    const struct topology *topology; /* the target's, where an earlier job has read it */

    /* With this, the result's units are those of the interval that has just ended, and no more. */
    void (*interval_ended)(const struct stat_result *result, void *context);
    void (*run_begins)(unsigned run, unsigned run_count, void *context);
    void (*noted)(const char *text, void *context);
    void *context;
};

struct stat_result {
    struct run *run; /* it lists no events */
    struct processor processor;
    GPtrArray *terms;
    struct agenda *agenda;
    enum grain by;
    bool is_model, has_intervals;
    bool is_complete; /* every run was made, and none was cut off */

    struct stat_unit *total;
    GPtrArray *units;  /* struct stat_unit: the breakdown, interval after interval */
    GHashTable *names; /* of threads, by id */
};

/* `progress` tells how the command ended, also after a failure. Once counting has begun there is a
 * result, and an error beside it says why it is incomplete. A signal ends the repeats. */
struct stat_result *stat_run(const struct stat_job *job, struct progress *progress, GError **error);
void stat_result_free(struct stat_result *result);
DEFINE_AUTO(stat_result)

/* The total of an event, a metric or "seconds". NAN if there is none. */
double stat_result_value(const struct stat_result *result, const char *name);
