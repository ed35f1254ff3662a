#include "host/blame/cold_fit.h"

#include "host/blame/trace.h"

enum { ROUNDS = 30 };

static float *guessed_chances(const GArray *edges)
{
    float *chances = g_new(float, edges->len + 1);
    for (guint i = 0; i < edges->len; i++)
        chances[i] = g_array_index(edges, struct edge, i).chance;
    return chances;
}

/* A round of expectation maximisation: each share grows as its cause's rate does. */
static void reweigh(struct verdict *verdict, const struct landing *landings, uint32_t count,
                    const uint32_t *nodes, float *rates, uint32_t node_count)
{
    struct cause_share *shares = (struct cause_share *)verdict->shares->data;
    const uint32_t *first = verdict->first_share;
    g_autofree float *caused = g_new0(float, node_count);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = first[i]; k < first[i + 1]; k++)
            caused[nodes[k]] += (float)(landings[i].samples * shares[k].fraction);
    for (uint32_t i = 0; i < count; i++) {
        double sum = 0;
        for (uint32_t k = first[i]; k < first[i + 1]; k++)
            sum += shares[k].fraction *= (caused[nodes[k]] + G_MINFLOAT) / rates[nodes[k]];
        for (uint32_t k = first[i]; k < first[i + 1]; k++)
            shares[k].fraction /= sum;
    }
    for (uint32_t node = 0; node < node_count; node++)
        rates[node] = caused[node] + G_MINFLOAT;
}

struct verdict *cold_fit(const struct graph *graph, const struct landing *landings, uint32_t count,
                         const struct skid *skid)
{
    g_autofree float *rates = g_new0(float, graph->nodes.count);
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        rates[node] = graph_node(graph, node)->suspicion;
    g_autofree float *steps = guessed_chances(graph->steps);
    g_autofree float *stalls = guessed_chances(graph->stalls);
    g_autofree float *least_sums = g_new0(float, count);
    struct verdict *verdict =
        trace_landings(graph, count, &(struct weights){*skid, rates, steps, stalls, least_sums});

    /* A landing with no cause has that one share, which any rate leaves whole. */
    rates[NODE_ELSEWHERE] = 1;
    g_autofree uint32_t *nodes = g_new0(uint32_t, verdict->shares->len + 1);
    for (guint k = 0; k < verdict->shares->len; k++) {
        struct point cause = g_array_index(verdict->shares, struct cause_share, k).cause;
        nodes[k] = cause.code ? numbering_find(&graph->nodes, (uintptr_t)point_insn(cause))
                              : NODE_ELSEWHERE;
    }
    for (int round = 0; round < ROUNDS; round++)
        reweigh(verdict, landings, count, nodes, rates, graph->nodes.count);
    return verdict;
}
