/* The machine that an agent runs on. Ask before the recording starts, or after it has failed. */
#pragma once

#include <linux/perf_event.h>

#include "events_knc/event.h"
#include "host/base/id_set.h"
#include "host/record/session.h"

struct target {
    struct session *session;
    bool is_plainly_local; /* the agent sees what micprof itself does */
    struct processor processor;
    int denial; /* the errno of a ban on perf events, which hides whether there is a PMU; or 0 */
    bool is_reserved; /* another profiler's driver holds the counters */
    struct id_set *core_type_cpus[CORE_TYPE_LIMIT]; /* NULL for all */
};

/* Starts the agent. Borrows both arguments. */
struct target *target_open(const struct endpoint *endpoint, const struct signals *signals,
                           GError **error);
void target_free(struct target *target);
DEFINE_AUTO(target)

/* Whether it runs k1om programs. */
bool target_is_card(const struct target *target);

/* Tries an event, with task and CPU as in wire_probe. Returns 0 or an errno. */
int target_probe(struct target *target, const struct perf_event_attr *attr, int task, int cpu);

/* The least that any user may be allowed. A filter refuses even that. */
int target_probe_timer(struct target *target, int task, int cpu);

bool target_has_file(struct target *target, const char *path);

/* Many short files may be requested before the first is received. NULL for an unreadable one. */
void target_request_file(struct target *target, const char *path);
GString *target_receive_file(struct target *target);

/* A short file's text without the white space around it, or NULL. Free with g_free. */
char *target_read_text(struct target *target, const char *path);

/* A number in /proc/sys/kernel. */
int64_t target_read_setting(struct target *target, const char *name, int64_t otherwise);

/* In a file of NUL-ended words, the rest of the first that has the prefix; or NULL. */
char *target_read_word(struct target *target, const char *path, const char *prefix);

/* The first number on a line of /proc/PID/status, or -1. A NULL target is this machine, which may
 * be asked at any time. */
int64_t target_read_status(struct target *target, int pid, const char *label);
