#include "host/binary/flow_graph.h"

enum { NONE = -1 };

/* Between blocks. */
struct edge {
    uint32_t from, to;
};

/* A block. */
struct node {
    uint32_t first;
    int32_t next, target; /* direct successors, or NONE */
    bool is_entered;      /* by a direct edge, or as the entry */
    bool is_padding;
    bool is_reached;
};

enum { FOLLOWS_JUMP = 1, IS_TARGET = 2 };

static GArray *index_array(void)
{
    return g_array_new(false, false, sizeof(uint32_t));
}

/* A jump over a LOCK prefix lands inside an instruction, and runs the rest of it. */
static int32_t target_of(const struct listing *listing, const struct insn *insn)
{
    return jumps_directly(insn) ? listing_holder(listing, insn_target(insn)) : NONE;
}

/* For each instruction, why a block starts there; else 0. */
static uint8_t *mark_starts(const struct listing *listing)
{
    uint8_t *marks = g_new0(uint8_t, listing->count + 1);
    marks[0] = IS_TARGET;
    for (uint32_t i = 0; i < listing->transfer_count; i++) {
        const struct insn *insn = &listing->insns[listing->transfers[i]];
        int32_t target = target_of(listing, insn);
        if (target != NONE)
            marks[target] |= IS_TARGET;
        if (target != NONE || !falls_through(insn))
            marks[listing->transfers[i] + 1] |= FOLLOWS_JUMP;
    }
    return marks;
}

/* Gives their number. One more node holds the end of the last. */
static uint32_t find_nodes(struct listing *listing, struct node *nodes)
{
    g_autofree uint8_t *marks = mark_starts(listing);
    struct insn *insns = listing->insns;
    uint32_t count = 0;
    bool runs_on = false;
    for (uint32_t i = 0; i < listing->count; count++) {
        bool is_entered = runs_on || (marks[i] & IS_TARGET);
        bool is_padding =
            !is_entered && (listing->roles[i] == ROLE_FILLER || insns[i].flow == FLOW_STOP);
        nodes[count] = (struct node){i, .is_entered = is_entered, .is_padding = is_padding};
        insns[i].starts_block = true;
        do
            insns[i++].block = count;
        while (!marks[i] && i < listing->count && !is_padding);
        insns[i - 1].ends_block = true;
        runs_on = !is_padding && falls_through(&insns[i - 1]) && i < listing->count;
        nodes[count].next = runs_on ? (int32_t)count + 1 : NONE;
    }
    nodes[count] = (struct node){listing->count, NONE, NONE};
    for (uint32_t i = 0; i < count; i++) {
        int32_t target = target_of(listing, &insns[nodes[i + 1].first - 1]);
        nodes[i].target = target == NONE ? NONE : (int32_t)insns[target].block;
    }
    return count;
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

static void add_indirect_edges(GArray *edges, const struct listing *listing, struct node *nodes,
                               uint32_t count)
{
    g_autoptr(GArray) jumps = NULL;
    for (uint32_t i = 0; i < count; i++)
        if (nodes[i].next == NONE && jumps_by_register(&listing->insns[nodes[i + 1].first - 1]))
            jumps = g_array_append_val(jumps ?: index_array(), i);
    if (!jumps)
        return;
    g_autoptr(GArray) orphans = find_orphans(nodes, count);
    if ((uint64_t)jumps->len * orphans->len > IMAGE_INDIRECT_EDGES_MAX)
        return;
    for (guint j = 0; j < jumps->len; j++)
        for (guint o = 0; o < orphans->len; o++)
            g_array_append_val(edges, ((struct edge){g_array_index(jumps, uint32_t, j),
                                                     g_array_index(orphans, uint32_t, o)}));
}

/* A counting sort of the edges by each of their ends. */
static void group_edges(const GArray *edges, const struct node *nodes, struct code *code)
{
    const struct edge *all = (const struct edge *)edges->data;
    struct basic_block *blocks = g_new0(struct basic_block, code->block_count + 1);
    uint32_t *neighbours = g_new(uint32_t, 2 * edges->len + 1);
    for (guint i = 0; i < edges->len; i++) {
        blocks[all[i].from].successors++;
        blocks[all[i].to].predecessors++;
    }
    struct basic_block end = {.predecessors = edges->len};
    for (uint32_t i = 0; i <= code->block_count; i++)
        blocks[i] = end =
            (struct basic_block){nodes[i].first, end.successors + blocks[i].successors,
                                 end.predecessors + blocks[i].predecessors};
    for (guint i = edges->len; i--;) {
        neighbours[--blocks[all[i].from].successors] = nodes[all[i].to].first;
        neighbours[--blocks[all[i].to].predecessors] = nodes[all[i].from + 1].first - 1;
    }
    code->blocks = blocks;
    code->neighbours = neighbours;
}

void flow_graph_build(struct listing *listing, struct code *code)
{
    g_autofree struct node *nodes = g_new(struct node, listing->count + 1);
    code->block_count = find_nodes(listing, nodes);
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(struct edge));
    struct edge *direct = (struct edge *)g_array_set_size(edges, 2 * code->block_count)->data;
    guint count = 0;
    for (uint32_t i = 0; i < code->block_count; i++) {
        if (nodes[i].next != NONE)
            direct[count++] = (struct edge){i, nodes[i].next};
        if (nodes[i].target != NONE && nodes[i].target != nodes[i].next)
            direct[count++] = (struct edge){i, nodes[i].target};
    }
    g_array_set_size(edges, count);
    add_indirect_edges(edges, listing, nodes, code->block_count);
    group_edges(edges, nodes, code);
}
