/* What was recorded, where and how: the first frame of a capture. */
#pragma once

#include "events_knc/event.h"
#include "host/base/bytes.h"
#include "host/topology/topology.h"
#include "mic_agent/wire.h"

/* Where a sample's address lies, seen from the instruction that caused the event. */
enum precision { PRECISION_SKID, PRECISION_NEXT, PRECISION_EXACT };

struct run_event {
    const char *name;
    enum event_source source;
    enum event_scope scope;
    enum event_cause cause;
    enum precision precision;
    bool sampled;
    bool omits_user, omits_kernel; /* the mode is known not to be sampled */
    uint64_t period;               /* 0 where it varies or nothing is sampled */
    uint32_t turns; /* it had a counter in one turn of so many; 0 where the kernel decides */
};

struct run {
    const char *host, *machine, *kernel;
    const char *subject;     /* the command line, or the process or CPUs that were watched */
    const char *environment; /* the OpenMP settings, as a command line would give them */
    uint64_t started_us;     /* since the epoch */
    bool watches_cpus;       /* whatever ran on them, rather than some tasks */
    bool omits_cpus;         /* an event was not sampled on every CPU */
    bool counts_others;      /* the samples are some tasks', but the totals are whole CPUs' */
    int32_t rank;            /* under MPI or Slurm, or WIRE_NONE */
    uint32_t rank_count;     /* of the job; 0 if not known */
    uint64_t job;            /* a hash of the launcher's name for the job; 0 if not known */
    uint64_t machine_id;     /* finds its calibration; 0 if not known */
    int32_t agent_core;      /* where the agent kept to one core, or WIRE_NONE */
    GPtrArray *notices;      /* what the user should know of the set-up */
    struct topology *topology;
    unsigned event_count;
    struct run_event events[WIRE_EVENT_LIMIT];
    GStringChunk *strings;
};

struct run *run_new(void);
void run_free(struct run *run);
DEFINE_AUTO(run)

/* A copy that lives as long as the run. */
const char *run_keep(struct run *run, const char *text);
void run_notice(struct run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* By its name in either case, with or without modifiers; -1 if it was not recorded. */
int run_find_event(const struct run *run, const char *name);

/* "cycles, page-faults". Free with g_free. */
char *run_list_sampled(const struct run *run);

/* Whether two inputs, at these paths, mean the same by an event of one name. */
bool run_event_check_alike(const struct run_event *a, const char *a_path, const struct run_event *b,
                           const char *b_path, GError **error);

static inline bool run_is_of_same_job(const struct run *a, const struct run *b)
{
    return a->job == b->job && a->rank_count == b->rank_count;
}

void run_encode(const struct run *run, GByteArray *out);

/* NULL if the bytes make no sense. If that is for a limit, `excess` says what there is too much of;
 * otherwise it is left as it was. */
struct run *run_decode(struct cursor payload, const char **excess);
