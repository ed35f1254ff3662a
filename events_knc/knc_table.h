/* The events of Knights Corner. */
#pragma once

#include "events_knc/event.h"

enum { KNC_COUNTERS = 2 };
enum { KNC_COUNTER_0 = 1 << 0, KNC_EITHER_COUNTER = 1 << 0 | 1 << 1 };

struct knc_event {
    const char *name;
    const char *description;
    unsigned counters;
    enum event_scope scope;
    enum event_cause cause;
    unsigned period;
    unsigned added_config; /* umask << 8 | event, only where libpfm4 lacks the event */
    const char *alias;
};

/* Ends with a NULL name. */
extern const struct knc_event knc_events[];

/* By name or alias, in either case. NULL if there is none. */
const struct knc_event *knc_event_find(const char *name);
