/* Pinned threads without a C library. A failure ends the program. */
#pragma once

#include <stdint.h>

enum { THREADS_LIMIT = 8192, THREADS_ANY_CPU = THREADS_LIMIT };

/* How many CPUs the process may use. */
uint32_t threads_available(void);

/* Runs `work` on `count` threads, of which the caller is number 0, and returns when all are done.
 * They are spread evenly over the CPUs that the process may use, starting from `first_cpu`. */
void threads_run(uint32_t count, uint32_t first_cpu, void (*work)(uint32_t thread));

/* Pins the calling thread. */
void threads_move_to(uint32_t cpu);

/* Waits until every thread has called it. What each wrote before is then visible to all. */
void threads_meet(void);
