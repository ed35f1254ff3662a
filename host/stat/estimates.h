/* The value of each event and metric, from the readings. */
#pragma once

#include "host/stat/ledger.h"

struct estimate {
    double value; /* NAN if it was not counted, or is not available */
    double raw;   /* what an event's counters read */
    double share; /* of the time that it was counted for, or the least of its events; 1 if exact */

    /* For an event that counts for the whole core: the figure of the unit's core, or for the run
     * the mean of the cores that ran. Otherwise NAN. */
    double core_value;
    bool is_alarming; /* its threshold holds */
};

/* A thread, a CPU, a core or the whole run; in an interval or from start to end. */
struct stat_unit {
    int64_t id;
    double end_seconds;
    uint64_t cpu_ns;             /* in one run; 0 if not known */
    struct estimate estimates[]; /* one for each term */
};

struct period {
    double seconds, end_seconds;
};

/* Appends struct stat_unit, to be freed with g_free. */
void estimates_add_units(GPtrArray *units, const struct ledger *ledger, enum grain by,
                         struct period period);
