/* The machine that an agent runs on. Ask before the recording starts, or after it has failed. */
#pragma once

#include <linux/perf_event.h>

#include "events_knc/event.h"
#include "host/base/id_set.h"
#include "host/record/session.h"

struct target {
    struct session *session;
    struct processor processor;
    int denial; /* the errno of a ban on perf events, which hides whether there is a PMU; or 0 */
    struct id_set *core_type_cpus[CORE_TYPE_LIMIT]; /* NULL for all */
};

/* Takes over the session. */
struct target *target_new(struct session *session);
void target_free(struct target *target);
DEFINE_AUTO(target)

/* Opens an event on the agent itself, on one CPU or, with -1, on any. Returns 0 or an errno. */
int target_probe(struct target *target, const struct perf_event_attr *attr, int cpu);

/* A short file's text without the white space around it, or NULL. Free with g_free. */
char *target_read_text(struct target *target, const char *path);
