/* Which groups of events are on a CPU's two counters. */
#pragma once

#include "tests/card_kernel/events.h"

/* validate_group: whether the group could ever run with one more event. */
bool pmu_has_room(struct event *leader, struct event *added);

/* Starts a group that is on, if its context is running and the counters allow. */
void pmu_offer(struct event *leader);
void pmu_withdraw(struct event *leader);

/* Hands the CPU to a task, or with NULL lets it idle. */
void pmu_switch(struct cpu *cpu, struct task *next);

/* perf_rotate_context */
void pmu_rotate(struct cpu *cpu);

/* Charges the agent for reaching a context that is running on another CPU. */
void pmu_interrupt(const struct context *context);
