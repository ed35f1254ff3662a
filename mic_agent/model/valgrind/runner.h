/* The threads of this process. */
#pragma once

#include "mic_agent/model/messages.h"
#include "mic_agent/model/strand.h"
#include "mic_agent/model/valgrind/baton.h"
#include "mic_agent/model/valgrind/instrument.h"

enum { TRACE_WORDS = 1 << 15, SAMPLE_BATCH = 128, WATCH_LIMIT = 24 };

/* So many pauses in a turn end it, as a spin. */
enum { SPIN_PAUSES = 8 };

enum runner_state {
    RUNNER_UNBORN,
    RUNNER_ACTIVE,   /* on the timeline */
    RUNNER_SPINNING, /* off it, until what it watches changes or it is next looked at */
    RUNNER_AWAY,     /* in a system call that may block */
};

/* The memory that a thread polled as its turn ended. */
struct watch {
    unsigned count;
    const uint64_t *places[WATCH_LIMIT];
    uint64_t values[WATCH_LIMIT];
    bool pauses;                 /* it says itself that it is waiting */
    uint64_t since, until;       /* on the timeline's clock */
    struct runner *writer;       /* who has changed it */
    const uint64_t *after_write; /* in the writer's trace */
};

struct runner {
    struct strand strand; /* first, so that a strand's address is its runner's */
    enum runner_state state;
    int tid, parent_tid; /* the kernel's */
    struct waiter *waiter;

    /* Its turn */
    uint64_t turn; /* its number, among those of all threads */
    uint64_t *cursor, *limit;
    bool is_over, has_waited, is_in_call;
    unsigned pauses;
    unsigned credit; /* for waits at atomic instructions, in words of trace */

    /* The futex that it sleeps on, or is about to */
    const uint32_t *futex;
    uint32_t futex_value;

    struct watch watch;
    bool is_awaited; /* it is the writer in some watch */

    /* What the agent has been told, and has yet to be */
    uint64_t reported[MODEL_PROBE_LIMIT], reported_ns;
    unsigned sample_count;
    struct model_sample samples[SAMPLE_BATCH];

    uint64_t trace[TRACE_WORDS + BLOCK_WORD_LIMIT];
};

extern struct machine machine;

/* By their strands' index. Those from runner_end on are NULL, and any other may be. */
extern struct runner *runners[MODEL_THREAD_LIMIT];
extern unsigned runner_end;

#define FOR_EACH_RUNNER(runner)                                                                    \
    for (struct runner **place_ = runners, *(runner); place_ < runners + runner_end; place_++)     \
        if (((runner) = *place_))

/* Gives it the lowest free index, and a seat. NULL if there are too many. */
struct runner *runner_new(void);
void runner_free(struct runner *runner);

/* For the only thread of a new process. */
void runner_make_first(struct runner *runner);

unsigned runner_cpu(const struct runner *runner);
