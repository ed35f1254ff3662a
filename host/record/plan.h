/* Turns the chosen events into counters for the agent, and starts it. */
#pragma once

#include "host/record/choice.h"

struct plan {
    enum wire_method method;
    bool reads_indices;
    bool has_tracker; /* an extra event on every CPU that always runs, and reports the mappings */
    unsigned turns;
    unsigned sharers; /* how many counters of an event count as enabled while one of them runs */
    uint32_t ring_pages;
};

/* On success the command is running. Adds notices to the run. */
bool plan_start(struct plan *plan, struct target *target, const struct request *request,
                const struct choice *choice, struct run *run, GError **error);
