/* The perf events that the host asked for, on each of their CPUs and tasks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "mic_agent/wire.h"

/* One open perf event. */
struct counter {
    const struct wire_counter *plan;
    int fd, cpu;
};

/* Returns 0 or an errno. */
int counters_probe(const struct wire_probe *probe);

void counters_plan(const struct wire_counter *plan, const uint32_t *cpus, size_t cpu_count);

/* The descriptors that the plan takes for each task. */
size_t counters_per_task(void);

/* Opens the plan on some tasks, or with the single task -1 on whole CPUs. Tasks that have gone are
 * passed over. */
bool counters_open(const int *tids, size_t tid_count, struct wire_failed *failure);
void counters_close(void);

const struct counter *counters_all(size_t *count);

/* The sample_type that all sampling counters share. */
uint64_t counters_sample_type(void);

/* The host's event behind the id in a record. */
int counters_event_of(uint64_t id);

/* Starts or stops the counters of one turn; WIRE_NONE is the turn of those that always run. */
void counters_switch(int turn, bool on);

/* Gives a new task counters of its own, if the kernel may have left them shared with others. */
void counters_unclone(int tid, int parent_tid);

void counters_report_totals(void);
