/* The inside of a fit, for fit.c and fit_quality.c only. */
#pragma once

#include "host/blame/fit.h"
#include "host/blame/horizon.h"

/* A set of parameters, with what the samples make of them and their values a round ago. */
struct track {
    lanes *counts, *previous;
};

struct fit_work {
    uint32_t nodes;
    uint32_t seen; /* the first nodes: the two that are no instructions, and the landings */
    struct horizon *horizon;
    int reach;
    bool has_stalls;
    int round;
    lanes *drift[SKID_PARTS];  /* for each node: what would land there, were that the whole skid */
    lanes *expected, *surplus; /* of the seen: samples; and how many times that were seen */
    lanes *blame, *scratch;
    struct track rates, steps, stalls;
    lanes skid_counts[SKID_PARTS], previous_skid[SKID_PARTS];
};

static inline const struct edge *edges_of(const GArray *edges)
{
    return (const struct edge *)edges->data;
}

static inline guint count_siblings(const GArray *edges, guint first)
{
    guint end = first + 1;
    while (end < edges->len && edges_of(edges)[end].from == edges_of(edges)[first].from)
        end++;
    return end - first;
}

/* Fills in `expected`, and the samples that each parameter accounts for. */
void fit_count(struct fit *fit);
