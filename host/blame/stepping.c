#include "host/blame/trace.h"

struct verdict *verdict_by_stepping(const struct evidence *evidence)
{
    AUTO(transfers) *transfers = graph_transfers_of(evidence->landings, evidence->landing_count);
    struct graph_plan plan = {evidence->cause, skid_longest(evidence->skid), false, evidence->heat};
    AUTO(graph) *graph = graph_build(transfers, evidence->landings, evidence->landing_count, &plan);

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
    struct weights weights = {*evidence->skid, ones, steps, NULL, ones};
    return trace_landings(graph, evidence->landing_count, &weights);
}
