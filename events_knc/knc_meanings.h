/* What each KNC event takes in and leaves out, and how it differs from its neighbours. */
#pragma once

#include <stdbool.h>

enum traffic {
    TRAFFIC_READS, /* on demand */
    TRAFFIC_SOFTWARE_PREFETCHES,
    TRAFFIC_HARDWARE_PREFETCHES,
    TRAFFIC_CODE,
    TRAFFIC_WRITES,
    TRAFFIC_COUNT
};

struct knc_meaning {
    const char *name;
    const char *takes; /* a letter for each traffic; NULL for an event that is not of accesses */
    const char *neighbours;  /* how it differs from them */
    const char *errata;      /* or NULL */
    bool is_scope_published; /* if not, the table's scope is an assumption */
};

/* By the event's own name. Every event has one. */
const struct knc_meaning *knc_meaning_find(const char *name);

/* "yes", "no", "some" or "unknown"; NULL for an event that is not of accesses. */
const char *knc_meaning_takes(const struct knc_meaning *meaning, enum traffic traffic);
