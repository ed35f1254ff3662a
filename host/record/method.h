/* Chooses what the counters are opened on, within the target's permissions and descriptors. */
#pragma once

#include "host/capture/run.h"
#include "host/record/request.h"
#include "host/record/target.h"

enum wire_method method_choose(struct target *target, const struct request *request,
                               const struct run *run);

/* Of the process to attach to; 0 without one. */
uint64_t method_threads_of(struct target *target, const struct request *request);

/* Whether the agent may leave twice as long between rounds while nothing starts. */
bool method_may_rest(const struct target *target, const struct request *request);

/* Room for ten rounds of samples at the highest likely rate, as far as locked memory allows. */
uint32_t method_ring_pages(struct target *target, const struct request *request,
                           const struct run *run, enum wire_method method, bool has_tracker);

/* What perf_event_mlock_kb gives anyone, for each CPU. */
enum { UNPRIVILEGED_RING_PAGES = 128 };
