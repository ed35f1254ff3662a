#include "host/capture/merge_events.h"

#include "host/base/error.h"

static int index_of(const struct run *run, const char *name)
{
    for (unsigned i = 0; i < run->event_count; i++)
        if (g_ascii_strcasecmp(run->events[i].name, name) == 0)
            return (int)i;
    return -1;
}

static bool check_event(const struct capture *first, const struct run_event *event,
                        const struct capture *other, GError **error)
{
    int index = index_of(other->run, event->name);
    if (index >= 0 && other->run->events[index].sampled == event->sampled)
        return run_event_check_alike(event, first->path, &other->run->events[index], other->path,
                                     error);
    g_autofree char *sampled = run_list_sampled(other->run);
    return error_usage(error,
                       "%s has %s, but %s has samples of %s: choose an event that all have with "
                       "-e, or read them apart",
                       first->path, event->name, other->path, sampled);
}

static bool check_all(const GPtrArray *captures, const struct run_event *event, GError **error)
{
    for (guint i = 1; i < captures->len; i++)
        if (!check_event(captures->pdata[0], event, captures->pdata[i], error))
            return false;
    return true;
}

static bool check_kinds(const GPtrArray *captures, GError **error)
{
    static const char *const names[] = {[CAPTURE_OWN] = "a micprof capture",
                                        [CAPTURE_PERF] = "a perf.data",
                                        [CAPTURE_TABLE] = "a table"};
    const struct capture *first = captures->pdata[0];
    for (guint i = 1; i < captures->len; i++) {
        const struct capture *other = captures->pdata[i];
        if (other->kind != first->kind)
            return error_usage(error, "%s is %s and %s %s, which are not added up: read them apart",
                               first->path, names[first->kind], other->path, names[other->kind]);
    }
    return true;
}

static void add_event(const GPtrArray *captures, const struct run_event *event, struct run *run,
                      uint32_t (*indices)[WIRE_EVENT_LIMIT])
{
    struct run_event *merged = &run->events[run->event_count];
    *merged = *event;
    for (guint i = 0; i < captures->len; i++) {
        const struct run *own = ((const struct capture *)captures->pdata[i])->run;
        uint32_t index = indices[i][run->event_count] = index_of(own, event->name);
        if (own->events[index].period != event->period)
            merged->period = 0;
    }
    run->event_count++;
}

bool merge_events(const GPtrArray *captures, const char *wanted, struct run *run,
                  uint32_t (*indices)[WIRE_EVENT_LIMIT], GError **error)
{
    const struct capture *first = captures->pdata[0];
    int needed = wanted ? run_find_event(first->run, wanted) : 0;
    if (needed < 0) {
        g_autofree char *sampled = run_list_sampled(first->run);
        return error_usage(error, "%s was not recorded in %s; there are samples of: %s", wanted,
                           first->path, sampled);
    }
    if (!check_kinds(captures, error) || !check_all(captures, &first->run->events[needed], error))
        return false;
    for (unsigned i = 0; i < first->run->event_count; i++)
        if (check_all(captures, &first->run->events[i], NULL))
            add_event(captures, &first->run->events[i], run, indices);
    return true;
}
