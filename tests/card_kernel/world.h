/* Virtual time. It passes only while the agent waits, or interrupts other CPUs. */
#pragma once

#include "tests/card_kernel/card.h"

/* Lives through one slice of time, which ends by `limit_ns`. */
void world_step(uint64_t limit_ns);

void world_run_until(uint64_t time_ns);

/* The first tick at or after that time. */
uint64_t world_tick_from(uint64_t time_ns);
