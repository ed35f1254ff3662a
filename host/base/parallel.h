/* Spreads independent jobs over the CPUs. OpenMP would do it too, but its runtime binds the whole
 * process by the user's OMP_PROC_BIND as it loads, and programs that micprof launches inherit that.
 */
#pragma once

#include <stddef.h>

/* Calls `job` once with each index below `count`, starting them in order, and waits for all.
 * There is a thread for each CPU that the process may use, or as many as MICPROF_THREADS says. */
void parallel_for(size_t count, void (*job)(size_t index, void *context), void *context);

/* The same on at most `most_threads`. Each job ends with a call of `finish`, unless that is NULL.
 * Those calls come one at a time and in order, so they may add the jobs' results up. */
void parallel_in_order(size_t count, size_t most_threads, void (*job)(size_t index, void *context),
                       void (*finish)(size_t index, void *context), void *context);
