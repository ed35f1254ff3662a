#include "host/blame/trace.h"

/* Weights on a few nodes. */
struct spread {
    double *weights; /* for every node */
    GArray *nodes;   /* those with a weight */
};

/* For each node, a list of the edges that lead to it. */
struct incoming {
    const GArray *edges;
    const float *weights;
    uint32_t *first, *next; /* edge numbers from 1 */
};

struct tracer {
    const struct graph *graph;
    const struct weights *weights;
    struct incoming steps, stalls;
    struct spread here, before, causes;
};

static struct spread spread_new(uint32_t nodes)
{
    return (struct spread){g_new0(double, nodes), g_array_new(false, false, sizeof(uint32_t))};
}

static uint32_t spread_node(const struct spread *spread, guint i)
{
    return g_array_index(spread->nodes, uint32_t, i);
}

static void spread_add(struct spread *spread, uint32_t node, double weight)
{
    if (spread->weights[node] == 0 && weight > 0)
        g_array_append_val(spread->nodes, node);
    spread->weights[node] += weight;
}

static void spread_empty(struct spread *spread)
{
    for (guint i = 0; i < spread->nodes->len; i++)
        spread->weights[spread_node(spread, i)] = 0;
    g_array_set_size(spread->nodes, 0);
}

static struct incoming incoming_new(const GArray *edges, const float *weights, uint32_t nodes)
{
    struct incoming incoming = {edges, weights, g_new0(uint32_t, nodes),
                                g_new(uint32_t, edges->len + 1)};
    for (uint32_t number = 1; number <= edges->len; number++) {
        uint32_t *first = &incoming.first[g_array_index(edges, struct edge, number - 1).to];
        incoming.next[number] = *first;
        *first = number;
    }
    return incoming;
}

static void go_back(const struct incoming *incoming, const struct spread *from, double factor,
                    struct spread *to)
{
    for (guint i = 0; factor > 0 && i < from->nodes->len; i++) {
        uint32_t node = spread_node(from, i);
        for (uint32_t number = incoming->first[node]; number; number = incoming->next[number])
            spread_add(to, g_array_index(incoming->edges, struct edge, number - 1).from,
                       factor * from->weights[node] * incoming->weights[number - 1]);
    }
}

/* Leaves in `causes` the chance that a sample of each node lands on this one. */
static void find_causes(struct tracer *tracer, uint32_t landing)
{
    const struct skid *skid = &tracer->weights->skid;
    spread_add(&tracer->here, landing, 1);
    for (int step = 0, last = MAX(skid_longest(skid), 1); step <= last; step++) {
        for (guint i = 0; i < tracer->here.nodes->len; i++) {
            uint32_t node = spread_node(&tracer->here, i);
            spread_add(&tracer->causes, node, skid->weights[step] * tracer->here.weights[node]);
        }
        if (SKID_AT_READER + step <= SKID_PAST_READER)
            go_back(&tracer->stalls, &tracer->here, skid->weights[SKID_AT_READER + step],
                    &tracer->causes);
        go_back(&tracer->steps, &tracer->here, step < last, &tracer->before);
        struct spread done = tracer->here;
        spread_empty(&done);
        tracer->here = tracer->before;
        tracer->before = done;
    }
}

static void add_shares(struct tracer *tracer, double least_sum, GArray *shares)
{
    const double least_fraction = 1e-3;
    struct spread *causes = &tracer->causes;
    double sum = 0;
    for (guint i = 0; i < causes->nodes->len; i++)
        sum += causes->weights[spread_node(causes, i)] *=
            tracer->weights->rates[spread_node(causes, i)];
    double whole = MAX(sum, least_sum), kept = 0;

    guint first = shares->len;
    for (guint i = 0; i < causes->nodes->len; i++) {
        struct cause_share share = {graph_node(tracer->graph, spread_node(causes, i))->point,
                                    causes->weights[spread_node(causes, i)]};
        if (share.fraction > least_fraction * whole) {
            g_array_append_val(shares, share);
            kept += share.fraction;
        }
    }
    struct cause_share unresolved = {.fraction = kept > 0 ? whole - sum : 1};
    if (kept == 0 || unresolved.fraction > least_fraction * whole) {
        g_array_append_val(shares, unresolved);
        kept += unresolved.fraction;
    }
    for (guint i = first; i < shares->len; i++)
        g_array_index(shares, struct cause_share, i).fraction /= kept;
    spread_empty(causes);
}

struct verdict *trace_landings(const struct graph *graph, uint32_t landing_count,
                               const struct weights *weights)
{
    uint32_t nodes = graph->nodes.count;
    struct tracer tracer = {graph,
                            weights,
                            incoming_new(graph->steps, weights->steps, nodes),
                            incoming_new(graph->stalls, weights->stalls, nodes),
                            spread_new(nodes),
                            spread_new(nodes),
                            spread_new(nodes)};
    struct verdict *verdict = g_new(struct verdict, 1);
    *verdict = (struct verdict){.skid = weights->skid,
                                .shares = g_array_new(false, false, sizeof(struct cause_share)),
                                .first_share = g_new0(uint32_t, landing_count + 1),
                                .doubts = g_array_new(false, false, sizeof(struct doubt))};
    for (uint32_t landing = 0; landing < landing_count; landing++) {
        find_causes(&tracer, FIRST_INSN_NODE + landing);
        add_shares(&tracer, weights->least_sums[landing], verdict->shares);
        verdict->first_share[landing + 1] = verdict->shares->len;
    }

    struct spread *spreads[] = {&tracer.here, &tracer.before, &tracer.causes};
    for (size_t i = 0; i < G_N_ELEMENTS(spreads); i++) {
        g_free(spreads[i]->weights);
        g_array_unref(spreads[i]->nodes);
    }
    g_free(tracer.steps.first);
    g_free(tracer.steps.next);
    g_free(tracer.stalls.first);
    g_free(tracer.stalls.next);
    return verdict;
}

void verdict_free(struct verdict *verdict)
{
    if (!verdict)
        return;
    g_array_unref(verdict->shares);
    g_array_unref(verdict->doubts);
    g_free(verdict->first_share);
    g_free(verdict);
}
