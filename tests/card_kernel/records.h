/* The records that go into rings. */
#pragma once

#include "tests/card_kernel/counting.h"

void records_sample(struct event *event, const struct slice *slice, uint64_t time_ns,
                    uint64_t period);
void records_throttle(struct event *event, struct cpu *cpu, uint64_t time_ns, uint32_t type);

/* These go to the events of the task that acts, and of its CPU. */
void records_map(struct task *task, const struct image *image);
void records_name(struct task *task);
void records_fork(struct task *parent, const struct task *child);

/* Also ends the task's events. */
void records_exit(struct task *task);
