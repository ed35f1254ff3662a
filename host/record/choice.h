/* Settles which events to record, at which period and how precisely, by trying them on the target.
 */
#pragma once

#include "host/capture/run.h"
#include "host/record/request.h"
#include "host/record/target.h"

struct choice {
    unsigned core_type_count;
    GPtrArray *events; /* struct event */

    /* For each event and core type: the event and its sampling. Size 0 where it is left out. */
    struct perf_event_attr attrs[WIRE_EVENT_LIMIT][CORE_TYPE_LIMIT];
};

/* Describes the events in `run`, whose topology must be there, and adds notices to it. */
struct choice *choice_make(struct target *target, const struct request *request, struct run *run,
                           GError **error);
void choice_free(struct choice *choice);
DEFINE_AUTO(choice)

/* All of an event that is only counted, but for its code. */
struct perf_event_attr choice_counting_attr(const struct event *event);

/* Fills in the attrs of each core type, as in struct choice, and names in the run those that are
 * left out. Returns 0, or the errno of an event that opens on none. */
int choice_try(struct target *target, struct run *run, const struct event *event,
               struct perf_event_attr attr, struct perf_event_attr *attrs);
