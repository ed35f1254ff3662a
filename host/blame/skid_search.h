/* Finds the skids that explain the samples. */
#pragma once

#include "host/blame/verdict.h"

struct skid_ranking {
    /* The best, then those that fit about as well. One with no weight blames nothing. */
    unsigned count;
    struct skid skids[LANES];
    bool is_best_free; /* its shape was fitted, not chosen */
    float dispersion;  /* how many times more the samples vary than the model allows; 1 or more */
};

/* The graph must have the longest reach, and stalls. */
struct skid_ranking skid_search(const struct graph *graph, const struct landing *landings,
                                uint32_t count);

/* A fit of the landings' samples, scaled by `scale`, that has yet to get its skids. */
struct fit *skid_search_start(const struct graph *graph, const struct landing *landings,
                              uint32_t count, double scale);
