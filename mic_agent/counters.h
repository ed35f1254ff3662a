/* The perf events that the host asked for, on each of their CPUs and tasks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "mic_agent/wire.h"

enum { COUNTERS_ALL_TASKS = 0 };

/* The host sets read_format to match. */
struct counter_reading {
    uint64_t value, enabled_ns, running_ns, id;
};

/* One open perf event. */
struct counter {
    const struct wire_counter *plan;
    uint64_t id; /* in its records; 0 if it writes none */
    int fd;
    int task, cpu; /* either may be WIRE_NONE, for any */
    struct counter_reading reported;
};

/* Returns 0 or an errno. */
int counters_probe(const struct wire_probe *probe);

void counters_plan(const struct wire_counter *plan, const int32_t *cpus, size_t cpu_count);

/* From now on only one turn's counters are open at a time, which saves descriptors. */
void counters_open_by_turn(void);

/* Then this puts those of the next turn in their place, stopped, on every task. */
void counters_reopen(int next_turn);

/* The descriptors that the plan takes for each task. */
size_t counters_per_task(void);

/* Makes room for `limit` counters. No more will open. */
void counters_reserve(size_t limit);

/* Opens the plan on a task, or with WIRE_NONE on whole CPUs. A failure leaves none of it open. */
bool counters_open(int tid, struct wire_failed *failure);
void counters_close(int tid);
bool counters_has_task(int tid);

/* Call this between opening counters and reading their records. */
void counters_index(void);

const struct counter *counters_all(size_t *count);

/* The sample_type that all sampling counters share. */
uint64_t counters_sample_type(void);

/* The host's event behind the id in a record. */
int counters_event_of(uint64_t id);

/* Starts or stops the counters of one turn; WIRE_NONE is the turn of those that always run. */
void counters_switch(int tid, int turn, bool on);

/* Gives a new task counters of its own, if the kernel may have left them shared with others. */
void counters_unclone(int tid, int parent_tid);

/* A counter that follows a thread over all CPUs is reported on the one that the function gives. */
void counters_report_totals(int tid, int (*cpu_of_task)(int tid));
