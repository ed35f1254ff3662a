/* One problem, as a kernel's set-up builds it. */
#pragma once

#include "kernels/arena.h"

struct workload {
    int threads; /* known before set-up, which fills in the rest */
    struct arena arena;
    const void *data;          /* for the kernel's loop and its check */
    size_t items;              /* split evenly between the threads */
    const size_t *work_before; /* if set, for each item and the end: this is split evenly instead */
    size_t operations;         /* in one pass, in the kernel's unit */
    double *results;
    size_t result_count;
};

/* The array that is zeroed before the first pass and checked after the last. */
double *workload_allocate_results(struct workload *workload, size_t count);

/* Copies `data` into the arena. Fails if this or any earlier allocation did. */
bool workload_keep_data(struct workload *workload, const void *data, size_t size,
                        struct failure *failure);
