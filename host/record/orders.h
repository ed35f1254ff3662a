/* Tells the agent which counters to open, and where. */
#pragma once

#include "events_knc/schedule.h"
#include "host/record/request.h"
#include "host/record/target.h"

/* Start the rest zeroed. */
struct orders {
    struct target *target;
    const struct request *request;
    const struct topology *topology;
    enum wire_method method;
    bool is_per_cpu; /* if not, a counter follows its task over all CPUs */
    bool pins;       /* the first turn stays on the counters */
    int count;
};

/* An event that never fires. */
extern const struct perf_event_attr orders_idle_event;

/* On the online CPUs that are in both sets; NULL holds all. The attr is sent as it is. Returns the
 * counter's number. */
int orders_send(struct orders *orders, struct wire_counter counter,
                const struct perf_event_attr *attr, const struct id_set *cpus,
                const struct id_set *also_in);

/* One of micprof's own, which always runs. */
static inline struct wire_counter orders_own_counter(enum wire_role role)
{
    return (struct wire_counter){
        .role = role, .event = WIRE_NONE, .leader = WIRE_NONE, .turn = WIRE_NONE};
}

/* Has the counter readable, inherited if the method says so, and started with the command. */
void orders_complete_attr(const struct orders *orders, struct perf_event_attr *attr);

/* Sends an event for each core type that has an attr. `leaders` are the numbers of its leader's
 * counters, or NULL if it leads; `numbers` gets its own. */
void orders_send_event(struct orders *orders, struct wire_counter counter,
                       const struct perf_event_attr *attrs, bool is_exclusive, const int *leaders,
                       int *numbers);

/* Fills in the request and method, and where the agent is to run. Returns that core or WIRE_NONE.
 */
int32_t orders_complete_start(const struct orders *orders, struct wire_start *start);
