/* A random graph in compressed rows, whose low vertices are the popular ones. */
#ifndef TESTS_BENCH_BLAME_GRAPH_H
#define TESTS_BENCH_BLAME_GRAPH_H

#include "common.h"

struct graph {
    int vertices;
    int *start, *neighbour;
};

static inline struct graph random_graph(int vertices, int mean_degree)
{
    struct graph graph = {vertices, NEW(int, vertices + 1), NEW(int, 2 * mean_degree * vertices)};
    for (int v = 0; v < vertices; v++) {
        graph.start[v + 1] = graph.start[v] + 1 + random_below(2 * mean_degree - 1);
        for (int e = graph.start[v]; e < graph.start[v + 1]; e++)
            graph.neighbour[e] = (int)(vertices * random_unit() * random_unit());
    }
    return graph;
}

#endif
