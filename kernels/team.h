/* The OpenMP threads: how many, where they run, and what each one's share is. */
#pragma once

#include "kernels/failure.h"

struct range {
    size_t begin, end;
};

/* Fixes the size of every later parallel region, and returns it. 0 asks for OpenMP's default. */
int team_start(int threads);

/* Spreads the threads over the CPUs that the process may use, one CPU each. Does nothing if the
 * environment asks the OpenMP runtime for a placement, or in a build without hwloc. */
bool team_pin(int threads, struct failure *failure);

static inline struct range team_share(size_t items, int thread, int threads)
{
    return (struct range){items * thread / threads, items * (thread + 1) / threads};
}
