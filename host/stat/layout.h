/* Lays an agenda's counters out over tasks and CPUs, within the target's descriptors, and starts
 * the agent. */
#pragma once

#include "host/record/request.h"
#include "host/record/target.h"
#include "host/stat/ledger.h"

/* The domain of the error for an event that was named, and that the processor does not count. */
#define LAYOUT_LACKS_EVENT g_quark_from_static_string("micprof-lacks-event")

struct layout {
    struct target *target;
    const struct request *request;
    struct run *run;
    enum grain by;
    uint32_t interval_ms;

    /* For each term and core type, as in struct choice. */
    struct perf_event_attr attrs[TERM_LIMIT][CORE_TYPE_LIMIT];

    bool guesses_cpus; /* threads have counters of their own, and a timer tells where they run */
    bool has_family; /* beside those, inherited counters see what a new thread does without them */
};

/* Gives an obstacle to each event that does not open; for one that was named, it fails. */
bool layout_try_events(struct layout *layout, GPtrArray *terms, GError **error);

/* Starts one of the agenda's runs. */
bool layout_start(struct layout *layout, const struct agenda *agenda, unsigned run, GError **error);
