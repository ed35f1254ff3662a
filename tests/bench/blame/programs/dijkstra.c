/* Shortest paths by Dijkstra's method, with a binary heap whose keys can be lowered. */
#include "graph.h"

enum { VERTICES = 150000, DEGREE = 6, SOURCES = 3, UNSEEN = -1 };

static int heap[VERTICES], place[VERTICES], heap_size;
static double distance[VERTICES];

static void put(int v, int slot)
{
    heap[slot] = v;
    place[v] = slot;
}

static void sift_up(int v, int slot)
{
    for (; slot > 0 && distance[heap[(slot - 1) / 2]] > distance[v]; slot = (slot - 1) / 2)
        put(heap[(slot - 1) / 2], slot);
    put(v, slot);
}

static int pop_nearest(void)
{
    int nearest = heap[0], last = heap[--heap_size], slot = 0;
    for (int child = 1; child < heap_size; child = 2 * slot + 1) {
        if (child + 1 < heap_size && distance[heap[child + 1]] < distance[heap[child]])
            child++;
        if (distance[last] <= distance[heap[child]])
            break;
        put(heap[child], slot);
        slot = child;
    }
    put(last, slot);
    return nearest;
}

/* Returns the sum of the distances to the vertices that it reached. */
static double search(const struct graph *graph, const double *length, int source)
{
    for (int v = 0; v < VERTICES; v++) {
        distance[v] = INFINITY;
        place[v] = UNSEEN;
    }
    distance[source] = 0;
    put(source, heap_size++);
    double total = 0;
    while (heap_size > 0) {
        int v = pop_nearest();
        total += distance[v];
        for (int e = graph->start[v]; e < graph->start[v + 1]; e++) {
            int w = graph->neighbour[e];
            if (distance[v] + length[e] < distance[w]) {
                distance[w] = distance[v] + length[e];
                sift_up(w, place[w] == UNSEEN ? heap_size++ : place[w]);
            }
        }
    }
    return total;
}

int main(void)
{
    struct graph graph = random_graph(VERTICES, DEGREE);
    double *length = random_vector(graph.start[VERTICES]);
    for (int i = 0; i < SOURCES; i++)
        printf("%g\n", search(&graph, length, random_below(VERTICES)));
}
