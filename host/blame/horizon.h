/* Which parts of a graph lie within so many steps of a node where drift counts: a landing, or
 * NODE_ELSEWHERE. Most nodes are far from any, so late in a skid a fit can leave them out. */
#pragma once

#include "host/blame/graph.h"
#include "host/blame/skid.h"

struct link {
    uint32_t from, to;
    uint32_t edge; /* its number in the graph */
};

struct horizon {
    uint32_t *nodes;                      /* the nearest first */
    uint32_t node_counts[SKID_REACH + 1]; /* of those within so many steps */
    GArray *steps[SKID_REACH];            /* struct link: the steps into those, in their order */
    GArray *stalls;                       /* likewise, into the nodes within one step */
};

struct horizon *horizon_new(const struct graph *graph);
void horizon_free(struct horizon *horizon);
