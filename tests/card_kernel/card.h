/* A Xeon Phi under Linux 2.6.38, played from a scenario in virtual time. It stands behind the
 * agent's machine_syscall. Comments name the kernel functions whose behaviour they follow. */
#pragma once

#include <sched.h>
#include <sys/queue.h>
#include <sys/resource.h>

#include "tests/card_kernel/scenario.h"

enum {
    CARD_PAGE = 4096,
    CARD_TICK_NS = 10000000,
    CARD_SLICE_NS = 1000000, /* the longest step of time, so a wake-up comes up to this late */
    CARD_FAILED = 99,        /* the exit status of card_fail */
    ACTIVE_LIMIT = 32,
};

enum { HARDWARE, SOFTWARE, CONTEXT_TYPES };
enum { PINNED, FLEXIBLE, GROUP_LISTS };
enum { IN_USER, IN_KERNEL };

TAILQ_HEAD(event_list, event);

/* The hardware or the software events of one task or CPU. */
struct context {
    struct event_list groups[GROUP_LISTS];
    struct task *task; /* or NULL for a CPU's */
    struct cpu *cpu;
    unsigned event_count;
    uint64_t time_ns; /* for which it has run */
};

/* What really took place, for each kind of event. */
struct tally {
    uint64_t happened[KIND_LIMIT]; /* in user mode */
    uint64_t counted[KIND_LIMIT];  /* by all counters, faults included */
    uint64_t samples[KIND_LIMIT];  /* that reached a ring */
};

struct task {
    int tid;
    struct process *process;
    const struct thread_plan *plan;
    struct cpu *cpu;
    bool is_alive, is_queued;
    TAILQ_ENTRY(task) queue;
    struct context contexts[CONTEXT_TYPES];
    double fractions[KIND_LIMIT]; /* of events, carried to the next slice */
    struct tally tally;
};

struct process {
    struct program *program;
    enum { PROCESS_UNBORN, PROCESS_FORKED, PROCESS_RUNNING, PROCESS_ENDED } state;
    uint64_t origin_ns;  /* of its exec */
    struct task **tasks; /* one for each planned thread; NULL until it is born */
};

struct cpu {
    int number, core;
    int64_t clock_offset_ns;
    TAILQ_HEAD(, task) runnable;
    struct task *current; /* or NULL if it is idle */
    struct context contexts[CONTEXT_TYPES];
    struct event *active[ACTIVE_LIMIT];
    unsigned active_count;
    bool is_contended; /* a group is waiting for the counters */
    struct tally tally;
};

/* What a process inherits at a fork. */
struct inheritance {
    cpu_set_t affinity;
    struct rlimit descriptors, locked_memory;
    int niceness;
};

struct card {
    struct scenario scenario;
    uint64_t now_ns; /* CLOCK_MONOTONIC */
    uint64_t boot_ns, next_change_ns;
    uint64_t owed_ns; /* that the agent has spent in calls, and the world has yet to live through */
    uint64_t random;

    int cpu_count;
    struct cpu *cpus;
    GPtrArray *processes, *tasks, *root_events;
    GHashTable *task_of_tid;
    struct task *agent, *idle;
    int last_pid;
    uint64_t last_event_id;

    struct inheritance own, commands;
    GArray *descriptors;
    int lowest_free_descriptor;
    GPtrArray *mappings;
    long user_locked_pages, own_locked_pages;
    uint64_t link_idle_at_ns;

    struct {
        uint64_t link_bytes, file_bytes, lost, throttles, ipis;
        long most_descriptors, most_locked_pages;
    } figures;
};

extern struct card card;

/* Starts afresh from the text of a scenario. */
void card_boot(const char *scenario);

/* For what the card would not do, or this kernel cannot play: says so, and ends the agent. */
_Noreturn void card_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Zeroed memory, and objects, that last until the next boot. */
void *card_allocate(size_t size);
void *card_keep(void *object, GDestroyNotify destroy);
GArray *card_array(size_t element_size);

/* From 0 up to 1; the same in every run of a scenario. */
static inline double card_random(void)
{
    card.random = card.random * 6364136223846793005U + 1442695040888963407U;
    return (double)(int64_t)(card.random >> 11) * 0x1p-53;
}

static inline bool card_is_root(void)
{
    return card.scenario.uid == 0;
}
