#include "host/blame/horizon.h"

static GArray *links_into(const GArray *edges, const bool *is_near)
{
    GArray *links = g_array_new(false, false, sizeof(struct link));
    for (guint i = 0; i < edges->len; i++) {
        const struct edge *edge = &g_array_index(edges, struct edge, i);
        if (is_near[edge->to])
            g_array_append_val(links, ((struct link){edge->from, edge->to, i}));
    }
    return links;
}

struct horizon *horizon_new(const struct graph *graph)
{
    struct horizon *horizon = g_new(struct horizon, 1);
    horizon->nodes = g_new(uint32_t, graph->nodes.count);
    g_autofree bool *is_near = g_new0(bool, graph->nodes.count);
    uint32_t count = 0;
    for (uint32_t node = 0; node < FIRST_INSN_NODE + graph->landing_count; node++)
        if ((is_near[node] = node != NODE_UNSAMPLED))
            horizon->nodes[count++] = node;
    horizon->node_counts[0] = count;

    for (int distance = 0; distance < SKID_REACH; distance++) {
        const GArray *steps = horizon->steps[distance] = links_into(graph->steps, is_near);
        if (distance == 1)
            horizon->stalls = links_into(graph->stalls, is_near);
        for (guint i = 0; i < steps->len; i++) {
            uint32_t from = g_array_index(steps, struct link, i).from;
            if (!is_near[from])
                horizon->nodes[count++] = from;
            is_near[from] = true;
        }
        horizon->node_counts[distance + 1] = count;
    }
    return horizon;
}

void horizon_free(struct horizon *horizon)
{
    for (int distance = 0; distance < SKID_REACH; distance++)
        g_array_unref(horizon->steps[distance]);
    g_array_unref(horizon->stalls);
    g_free(horizon->nodes);
    g_free(horizon);
}
