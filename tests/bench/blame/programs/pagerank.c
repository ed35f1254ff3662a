/* PageRank, in which each page pulls from those that link to it. */
#include "graph.h"

enum { PAGES = 250000, DEGREE = 14, ITERATIONS = 8 };

static int links_out[PAGES];
static float rank[PAGES], offer[PAGES];

static float iterate(const struct graph *graph)
{
    float change = 0;
    for (int v = 0; v < graph->vertices; v++)
        offer[v] = links_out[v] ? rank[v] / links_out[v] : 0;
    for (int v = 0; v < graph->vertices; v++) {
        float sum = 0;
        for (int e = graph->start[v]; e < graph->start[v + 1]; e++)
            sum += offer[graph->neighbour[e]];
        float updated = 0.15F / PAGES + 0.85F * sum;
        change += fabsf(updated - rank[v]);
        rank[v] = updated;
    }
    return change;
}

int main(void)
{
    struct graph graph = random_graph(PAGES, DEGREE);
    for (int e = 0; e < graph.start[PAGES]; e++)
        links_out[graph.neighbour[e]]++;
    for (int v = 0; v < PAGES; v++)
        rank[v] = 1.0F / PAGES;
    for (int iteration = 0; iteration < ITERATIONS; iteration++)
        printf("%g\n", iterate(&graph));
}
