/* What a kernel is. To add one, write its set-up here and its loop in loops/, and list it in
 * options.c. */
#pragma once

#include "kernels/form.h"
#include "kernels/options.h"
#include "kernels/workload.h"

/* One result after one pass, and how far rounding may have moved it. */
struct expectation {
    double value, tolerance;
};

struct kernel {
    const char *name, *summary;
    const char *unit;
    unsigned options;    /* the OPTION_BITs that it takes beyond the common ones */
    unsigned mends;      /* the MEND_BITs that it has */
    size_t default_size; /* 0 for as many indices as the table has elements */
    size_t default_footprint;
    double default_operations; /* of all passes together: about a second on two cores */
    bool accumulates;          /* each pass adds to the results, so the check notices a lost one */
    bool scalar_only;

    bool (*set_up)(struct workload *workload, const struct options *options,
                   struct failure *failure);
    form_loop *loops[FORM_COUNT];
    form_loop *mended_loops[MEND_COUNT][FORM_COUNT]; /* for the mends that change the loop */
    /* Runs all passes in an `omp target` region. Returns how many threads ran there. */
    int (*offload)(const struct workload *workload, size_t passes, int threads);
    /* Shares no code with the loops. Called from several threads. */
    struct expectation (*expect)(const void *data, size_t result);
};

extern const struct kernel spmv_kernel, gather_kernel, scatter_kernel, pair_kernel, force_kernel,
    particles_kernel, sparse_kernel, stream_kernel, inline_kernel, outline_kernel;
