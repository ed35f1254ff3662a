/* Betweenness centrality: breadth-first searches that count paths, each with a sweep back. */
#include "graph.h"

enum { VERTICES = 200000, DEGREE = 8, SOURCES = 4 };

static int depth[VERTICES], queue[VERTICES];
static double paths[VERTICES], dependency[VERTICES], centrality[VERTICES];

/* Returns how many vertices it reached, which it leaves in the queue. */
static int search(const struct graph *graph, int source)
{
    for (int v = 0; v < graph->vertices; v++) {
        depth[v] = -1;
        paths[v] = dependency[v] = 0;
    }
    int tail = 0;
    queue[tail++] = source;
    depth[source] = 0;
    paths[source] = 1;
    for (int head = 0; head < tail; head++) {
        int v = queue[head];
        for (int e = graph->start[v]; e < graph->start[v + 1]; e++) {
            int w = graph->neighbour[e];
            if (depth[w] < 0) {
                depth[w] = depth[v] + 1;
                queue[tail++] = w;
            }
            if (depth[w] == depth[v] + 1)
                paths[w] += paths[v];
        }
    }
    return tail;
}

static void sweep_back(const struct graph *graph, int reached)
{
    for (int i = reached - 1; i > 0; i--) {
        int v = queue[i];
        for (int e = graph->start[v]; e < graph->start[v + 1]; e++) {
            int w = graph->neighbour[e];
            if (depth[w] == depth[v] + 1)
                dependency[v] += paths[v] / paths[w] * (1 + dependency[w]);
        }
        centrality[v] += dependency[v];
    }
}

int main(void)
{
    struct graph graph = random_graph(VERTICES, DEGREE);
    for (int i = 0; i < SOURCES; i++)
        sweep_back(&graph, search(&graph, random_below(VERTICES)));
    printf("%g\n", sum_of(centrality, VERTICES));
}
