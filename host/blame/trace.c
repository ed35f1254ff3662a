#include "host/blame/trace.h"

/* Weights on a few nodes. */
struct spread {
    double *weights; /* for every node */
    uint32_t *nodes; /* those with a weight, and room for one more */
    uint32_t count;
};

/* The edges into a node are those from `firsts[node]` to the next node's. */
struct incoming {
    uint32_t *firsts;
    struct source {
        uint32_t node;
        float weight;
    } * sources;
};

struct tracer {
    const struct graph *graph;
    const struct weights *weights;
    int last_step;
    struct incoming steps, stalls;
    struct spread here, before, causes;
};

static struct spread spread_new(uint32_t nodes)
{
    return (struct spread){g_new0(double, nodes), g_new0(uint32_t, nodes + 1)};
}

static inline void spread_add(struct spread *spread, uint32_t node, double weight)
{
    spread->nodes[spread->count] = node;
    spread->count += (spread->weights[node] == 0) & (weight > 0);
    spread->weights[node] += weight;
}

static void spread_empty(struct spread *spread)
{
    for (uint32_t i = 0; i < spread->count; i++)
        spread->weights[spread->nodes[i]] = 0;
    spread->count = 0;
}

static struct incoming incoming_new(const GArray *edges, const float *weights, uint32_t nodes)
{
    const struct edge *all = (const struct edge *)edges->data;
    struct incoming incoming = {g_new0(uint32_t, nodes + 1), g_new(struct source, edges->len)};
    for (guint i = 0; i < edges->len; i++)
        incoming.firsts[all[i].to]++;
    for (uint32_t node = 0; node < nodes; node++)
        incoming.firsts[node + 1] += incoming.firsts[node];
    for (guint i = 0; i < edges->len; i++)
        incoming.sources[--incoming.firsts[all[i].to]] = (struct source){all[i].from, weights[i]};
    return incoming;
}

static void go_back(const struct incoming *incoming, const struct spread *from, double factor,
                    struct spread *to)
{
    struct spread local = *to; /* so that the loop keeps it in registers */
    for (uint32_t i = 0; factor > 0 && i < from->count; i++) {
        uint32_t node = from->nodes[i];
        double weight = factor * from->weights[node];
        for (uint32_t k = incoming->firsts[node], end = incoming->firsts[node + 1]; k < end; k++)
            spread_add(&local, incoming->sources[k].node, weight * incoming->sources[k].weight);
    }
    *to = local;
}

/* Leaves in `causes` the chance that a sample of each node lands on this one. */
static void find_causes(struct tracer *tracer, uint32_t landing)
{
    const struct skid *skid = &tracer->weights->skid;
    spread_add(&tracer->here, landing, 1);
    for (int step = 0; step <= tracer->last_step; step++) {
        for (uint32_t i = 0; skid->weights[step] > 0 && i < tracer->here.count; i++) {
            uint32_t node = tracer->here.nodes[i];
            spread_add(&tracer->causes, node, skid->weights[step] * tracer->here.weights[node]);
        }
        if (SKID_AT_READER + step <= SKID_PAST_READER)
            go_back(&tracer->stalls, &tracer->here, skid->weights[SKID_AT_READER + step],
                    &tracer->causes);
        go_back(&tracer->steps, &tracer->here, step < tracer->last_step, &tracer->before);
        struct spread done = tracer->here;
        spread_empty(&done);
        tracer->here = tracer->before;
        tracer->before = done;
    }
}

static void add_shares(struct tracer *tracer, double least_sum, GArray *shares)
{
    struct spread *causes = &tracer->causes;
    double sum = 0;
    for (uint32_t i = 0; i < causes->count; i++)
        sum += causes->weights[causes->nodes[i]] *= tracer->weights->rates[causes->nodes[i]];
    double whole = MAX(sum, least_sum), least = LEAST_FRACTION * whole, kept = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < causes->count; i++) {
        uint32_t node = causes->nodes[i];
        causes->weights[node] *= causes->weights[node] > least;
        kept += causes->weights[node];
        causes->nodes[count] = node;
        count += causes->weights[node] > 0;
    }
    causes->count = count;
    double unresolved = kept == 0 ? 1 : whole - sum > least ? whole - sum : 0;

    guint first = shares->len;
    g_array_set_size(shares, first + count + (unresolved > 0));
    struct cause_share *share = &g_array_index(shares, struct cause_share, first);
    for (const uint32_t *node = causes->nodes; node < causes->nodes + count; node++)
        *share++ = (struct cause_share){graph_node(tracer->graph, *node)->point,
                                        (float)(causes->weights[*node] / (kept + unresolved)),
                                        tracer->weights->rates[*node]};
    if (unresolved > 0)
        *share = (struct cause_share){{0}, (float)(unresolved / (kept + unresolved)), 1};
    spread_empty(causes);
}

struct verdict *trace_landings(const struct graph *graph, const struct weights *weights)
{
    uint32_t nodes = graph->nodes.count;
    struct tracer tracer = {graph,
                            weights,
                            MAX(skid_longest(&weights->skid), 1),
                            incoming_new(graph->steps, weights->steps, nodes),
                            incoming_new(graph->stalls, weights->stalls, nodes),
                            spread_new(nodes),
                            spread_new(nodes),
                            spread_new(nodes)};
    struct verdict *verdict = verdict_new(graph->landing_count, graph->landing_count);
    verdict->skid = weights->skid;
    for (uint32_t landing = 0; landing < graph->landing_count; landing++) {
        find_causes(&tracer, FIRST_INSN_NODE + landing);
        add_shares(&tracer, weights->least_sums[landing], verdict->shares);
        verdict->first_share[landing + 1] = verdict->shares->len;
    }

    struct spread *spreads[] = {&tracer.here, &tracer.before, &tracer.causes};
    for (size_t i = 0; i < G_N_ELEMENTS(spreads); i++) {
        g_free(spreads[i]->weights);
        g_free(spreads[i]->nodes);
    }
    g_free(tracer.steps.firsts);
    g_free(tracer.steps.sources);
    g_free(tracer.stalls.firsts);
    g_free(tracer.stalls.sources);
    return verdict;
}
