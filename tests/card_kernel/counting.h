/* The counters themselves: 40-bit registers, their overflows, throttling and timers. */
#pragma once

#include "tests/card_kernel/events.h"

/* What a CPU did in one slice of time. */
struct slice {
    struct cpu *cpu;
    struct task *task;
    int mode;
    uint64_t start_ns, length_ns;
    uint64_t happened[KIND_LIMIT]; /* set for the kinds that the scenario names */
};

/* `inherited_period` is where an event with a frequency starts, if it is not 0. */
void counting_init(struct event *event, int64_t inherited_period);

void counting_start(struct event *event, struct cpu *cpu);

/* Moves what the register holds into the event's count. */
void counting_collect(struct event *event);

/* Lets the CPU's active events count, and write their samples in order of time. */
void counting_run(const struct slice *slice);

/* Fires timers, lifts throttles and adjusts frequencies at the end of the slice. */
void counting_tick(const struct slice *slice);
