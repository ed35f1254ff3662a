#include "host/profile/siblings.h"

/* Of two events with one name, -e reaches only one. */
bool siblings_include(const struct profile *profile, unsigned event)
{
    const struct run *run = profile->capture->run;
    return event == profile->event_index ||
           (run->events[event].sampled &&
            run_find_event(run, run->events[event].name) == (int)event);
}

struct profile *siblings_load(const struct profile *profile, unsigned event)
{
    const struct run_event *wanted = &profile->capture->run->events[event];
    struct query query = profile->query;
    query.event = wanted->name;

    /* --skid reader is about loads, and says nothing of other events. */
    if (query.known_skid && skid_stalls(query.known_skid) && wanted->cause == CAUSE_ANY)
        query.known_skid = NULL;
    return event == profile->event_index ? NULL : profile_load(profile->capture, &query, NULL);
}
