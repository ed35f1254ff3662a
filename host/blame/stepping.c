#include "host/blame/batches.h"
#include "host/blame/ranking.h"
#include "host/blame/trace.h"

static struct verdict *trace_by_heat(const struct graph *graph, const void *context)
{
    const struct evidence *evidence = context;

    /* Each edge's part of all that flows into its target. */
    g_autofree float *inflows = g_new0(float, graph->nodes.count);
    g_autofree float *steps = g_new0(float, graph->steps->len);
    const struct edge *edges = (const struct edge *)graph->steps->data;
    for (guint i = 0; i < graph->steps->len; i++) {
        const struct node *from = graph_node(graph, edges[i].from);
        if (from->suspicion > 0)
            steps[i] = edges[i].chance * (float)heat_at(evidence->heat, from->point);
        inflows[edges[i].to] += steps[i];
    }
    for (guint i = 0; i < graph->steps->len; i++)
        steps[i] = steps[i] > 0 ? steps[i] / inflows[edges[i].to] : 0;

    g_autofree float *ones = g_new(float, graph->nodes.count);
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        ones[node] = 1;
    return trace_landings(graph, &(struct weights){*evidence->skid, ones, steps, NULL, ones});
}

struct verdict *verdict_by_stepping(const struct evidence *evidence)
{
    uint32_t count = evidence->landing_count;
    g_autofree uint32_t *ranking = ranking_of(evidence->landings, count);
    g_autoptr(GArray) callers = ranking_functions(evidence->landings, ranking, count);
    AUTO(transfers) *transfers = transfers_new(callers);
    struct graph_plan plan = {evidence->cause, skid_longest(evidence->skid), .heat = evidence->heat,
                              .is_for_tracing = true};
    return batches_trace(transfers, evidence->landings, count, &plan, trace_by_heat, evidence);
}
