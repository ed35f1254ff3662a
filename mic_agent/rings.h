/* A ring for each CPU or each thread, shared by the counters that sample there. */
#pragma once

#include <stdbool.h>

#include "mic_agent/wire.h"

/* Maps the rings for a task's counters, halving `*pages` until they fit the locked-memory limit.
 * `epoll_fd` becomes readable each time that half a ring has been written, read or not. */
bool rings_map(int tid, uint32_t *pages, int epoll_fd, struct wire_failed *failure);

/* Whether a ring must be drained before its next wake-up. */
bool rings_are_filling(void);

/* Sends what the rings hold: first mappings, forks and names, then the samples. */
void rings_drain(void);

/* A thread with rings of its own that has exited and left nothing in them, or 0. */
int rings_ended_thread(void);

/* Where such a thread was last sampled, or WIRE_NONE. */
int rings_cpu_of(int tid);

void rings_close(int tid);
