/* The inside of a fit, for fit.c and fit_quality.c only. */
#pragma once

#include "host/blame/circuit.h"
#include "host/blame/fit.h"

/* Edges that leave one node and share its samples, so their chances are fitted. */
struct fork {
    const struct edge *edges;
    uint32_t first_factor, count;
};

/* A node that may have caused samples. */
struct suspect {
    uint32_t node;
    float caution; /* more for one that is mostly cached */
    bool is_last_resort;
};

struct fit_work {
    uint32_t seen; /* the first nodes: the two that are no instructions, and the landings */
    GArray *forks, *suspects;
    struct circuit circuit; /* built as the fit runs, when the skids are known */
    int reach;
    bool has_stalls;
    int round;

    /* For each of the circuit's factors: its value, that of a round ago, and its samples */
    lanes *factors, *previous_factors, *counts;

    /* For each of its values: the value, and the samples that each unit of it accounts for */
    lanes *values, *yields;
    lanes *expected;       /* among the values: those of the seen */
    lanes *previous_rates; /* for each suspect */
};

/* Fills in `expected`, `counts` and `yields`. */
void fit_count(struct fit *fit);
