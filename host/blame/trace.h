/* Traces each landing back through a graph whose weights are settled. */
#pragma once

#include "host/blame/verdict.h"

struct weights {
    struct skid skid;
    const float *rates;          /* for each node */
    const float *steps, *stalls; /* for each edge */
    const float *least_sums;     /* for each landing: what its causes fall short of is unresolved */
};

/* A verdict with shares, and no doubts. */
struct verdict *trace_landings(const struct graph *graph, const struct weights *weights);
