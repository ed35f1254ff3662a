#include "host/binary/flow_graph.h"

enum { FROM, TO };
enum { NONE = -1 };

struct edge {
    uint32_t ends[2];
};

struct node {
    int32_t next, target; /* direct successors, or NONE */
    bool is_entered;      /* by a direct edge, or as the entry */
    bool is_padding;
    bool is_reached;
};

static GArray *index_array(void)
{
    return g_array_new(false, false, sizeof(uint32_t));
}

static struct node *link_nodes(const struct listing *listing)
{
    struct node *nodes = g_new0(struct node, listing->count + 1);
    nodes[0].is_entered = true;
    for (uint32_t i = 0; i < listing->count; i++) {
        /* A jump over a LOCK prefix lands inside an instruction, and runs the rest of it. */
        const struct insn *insn = &listing->insns[i];
        nodes[i].target = jumps_directly(insn) ? listing_holder(listing, insn_target(insn)) : NONE;
        if (nodes[i].target != NONE)
            nodes[nodes[i].target].is_entered = true;
    }
    for (uint32_t i = 0; i < listing->count; i++) {
        const struct insn *insn = &listing->insns[i];
        nodes[i].is_padding =
            !nodes[i].is_entered && (listing->roles[i] == ROLE_FILLER || insn->flow == FLOW_STOP);
        bool runs_on = !nodes[i].is_padding && falls_through(insn) && i + 1 < listing->count;
        nodes[i].next = runs_on ? (int32_t)i + 1 : NONE;
        nodes[i + 1].is_entered |= runs_on;
    }
    return nodes;
}

static void reach(struct node *nodes, uint32_t root, GArray *pending)
{
    for (g_array_append_val(pending, root); pending->len > 0;) {
        int32_t at = g_array_index(pending, uint32_t, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        for (; at != NONE && !nodes[at].is_reached; at = nodes[at].next) {
            nodes[at].is_reached = true;
            if (nodes[at].target != NONE)
                g_array_append_val(pending, nodes[at].target);
        }
    }
}

/* The blocks that direct flow from the entry misses: first those that nothing enters, and then
 * loops that only enter themselves. */
static GArray *find_orphans(struct node *nodes, uint32_t count)
{
    GArray *orphans = index_array();
    g_autoptr(GArray) pending = index_array();
    reach(nodes, 0, pending);
    for (int take_loops = 0; take_loops <= 1; take_loops++) {
        for (uint32_t i = 0; i < count; i++) {
            if (nodes[i].is_reached || nodes[i].is_padding || (nodes[i].is_entered && !take_loops))
                continue;
            g_array_append_val(orphans, i);
            reach(nodes, i, pending);
        }
    }
    return orphans;
}

static void add_indirect_edges(GArray *edges, const struct listing *listing, struct node *nodes)
{
    g_autoptr(GArray) jumps = index_array();
    for (uint32_t i = 0; i < listing->count; i++)
        if (jumps_by_register(&listing->insns[i]))
            g_array_append_val(jumps, i);
    if (jumps->len == 0)
        return;
    g_autoptr(GArray) orphans = find_orphans(nodes, listing->count);
    if ((uint64_t)jumps->len * orphans->len > IMAGE_INDIRECT_EDGES_MAX)
        return;
    for (guint j = 0; j < jumps->len; j++)
        for (guint o = 0; o < orphans->len; o++)
            g_array_append_val(edges, ((struct edge){{g_array_index(jumps, uint32_t, j),
                                                      g_array_index(orphans, uint32_t, o)}}));
}

/* A counting sort of the edges by one of their ends. */
static struct adjacency group_edges(const GArray *edges, uint32_t count, int end)
{
    const struct edge *all = (const struct edge *)edges->data;
    struct adjacency result = {g_new0(uint32_t, count + 2), g_new(uint32_t, edges->len + 1)};
    for (guint i = 0; i < edges->len; i++)
        result.starts[all[i].ends[end] + 2]++;
    for (uint32_t i = 0; i < count; i++)
        result.starts[i + 2] += result.starts[i + 1];
    for (guint i = 0; i < edges->len; i++)
        result.neighbours[result.starts[all[i].ends[end] + 1]++] = all[i].ends[!end];
    return result;
}

struct flow_graph *flow_graph_build(const struct listing *listing)
{
    g_autofree struct node *nodes = link_nodes(listing);
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(struct edge));
    struct edge *direct = (struct edge *)g_array_set_size(edges, 2 * listing->count)->data;
    guint count = 0;
    for (uint32_t i = 0; i < listing->count; i++) {
        if (nodes[i].next != NONE)
            direct[count++] = (struct edge){{i, nodes[i].next}};
        if (nodes[i].target != NONE && nodes[i].target != nodes[i].next)
            direct[count++] = (struct edge){{i, nodes[i].target}};
    }
    g_array_set_size(edges, count);
    add_indirect_edges(edges, listing, nodes);

    struct flow_graph *graph = g_new(struct flow_graph, 1);
    graph->successors = group_edges(edges, listing->count, FROM);
    graph->predecessors = group_edges(edges, listing->count, TO);
    return graph;
}

void flow_graph_free(struct flow_graph *graph)
{
    if (!graph)
        return;
    g_free(graph->successors.starts);
    g_free(graph->successors.neighbours);
    g_free(graph->predecessors.starts);
    g_free(graph->predecessors.neighbours);
    g_free(graph);
}
