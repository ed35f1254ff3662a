/* The control-flow edges between the instructions of a function. */
#pragma once

#include "host/binary/listing.h"

/* Instruction i has the neighbours from `starts[i]` up to `starts[i + 1]`. */
struct adjacency {
    uint32_t *starts;
    uint32_t *neighbours;
};

struct flow_graph {
    struct adjacency successors, predecessors;
};

struct flow_graph *flow_graph_build(const struct listing *listing);
void flow_graph_free(struct flow_graph *graph);

static inline struct index_list adjacency_list(const struct adjacency *adjacency, uint32_t index)
{
    uint32_t start = adjacency->starts[index];
    return (struct index_list){adjacency->neighbours + start, adjacency->starts[index + 1] - start};
}
