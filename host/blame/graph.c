#include "host/blame/graph.h"

#include <math.h>

#include "host/base/sorting.h"
#include "host/binary/loops.h"
#include "host/blame/readers.h"
#include "host/blame/skid.h"

static const float guess_certainty = 1, heat_certainty = 20;

struct builder {
    struct graph *graph;
    const struct transfers *transfers;
    const struct graph_plan *plan;
    const struct numbering *sampled;
    uint32_t target;          /* the node that is being walked back from */
    uint32_t beside_landings; /* the nodes before this are landings, or lead straight to one */
};

bool graph_can_cause(const struct insn *insn, enum event_cause cause)
{
    switch (cause) {
    case CAUSE_READ:
        return insn->access & (ACCESS_READ | ACCESS_PREFETCH);
    case CAUSE_WRITE:
        return insn->access & ACCESS_WRITE;
    case CAUSE_ACCESS:
        return insn->access & (ACCESS_READ | ACCESS_WRITE);
    case CAUSE_PREFETCH:
        return insn->access & ACCESS_PREFETCH;
    case CAUSE_GATHER:
        return insn->kind == SITE_GATHER || insn->kind == SITE_SCATTER;
    case CAUSE_BRANCH:
        return insn->flow != FLOW_NEXT;
    default:
        return true;
    }
}

/* How often an instruction runs: as sampled, or else as two trips of each loop suggest. A function
 * that no sample landed in may not have run at all. */
static float frequency_of(const struct builder *builder, struct point point)
{
    enum { DEEPEST = 4 };
    const float chance_of_unsampled = 0.1F;
    if (builder->plan->heat)
        return (float)heat_at(builder->plan->heat, point);
    bool is_sampled = numbering_find(builder->sampled, (uintptr_t)point.code) != NUMBERING_NONE;
    return (float)(1 << MIN(loop_around(point.code, point.index).depth, DEEPEST)) *
           (is_sampled ? 1 : chance_of_unsampled);
}

/* The stack, constants, and an address that stays the same all through its loop. */
static bool is_mostly_cached(struct point point)
{
    const struct insn *insn = point_insn(point);
    if ((insn->access & ACCESS_STACK) || insn_data_address(insn))
        return true;
    struct loop loop = loop_around(point.code, point.index);
    return loop.depth && !(insn_registers(insn)->address_reads & loop.varying);
}

/* With its trips free to vary, a KNC gather loop lets an access just before it pass for its own. */
static bool precedes_gather_loop(struct point point)
{
    const struct insn *insns = point.code->insns;
    for (uint32_t i = point.index + 1; i < MIN(point.index + SKID_REACH, point.code->count); i++)
        if (insns[i].site != i && insns[i].site != insns[point.index].site)
            return true;
    return false;
}

/* A KNC gather loop is one suspect, however many gathers it holds. */
static unsigned accesses_in_site(struct point point)
{
    const struct insn *insns = point.code->insns;
    uint32_t site = insns[point.index].site;
    unsigned count = 0;
    for (uint32_t i = site; i < point.code->count && insns[i].site == site; i++)
        count += insns[i].kind == insns[site].kind;
    return count;
}

/* This only settles what the samples leave open. */
static struct node describe(const struct builder *builder, struct point point)
{
    const struct insn *insn = point_insn(point);
    enum event_cause cause = builder->plan->cause;
    if (!graph_can_cause(insn, cause))
        return (struct node){point};
    if (cause == CAUSE_ANY || cause == CAUSE_BRANCH)
        return (struct node){point, 1, 0.5F};
    float frequency = frequency_of(builder, point);
    if (insn->kind == SITE_GATHER || insn->kind == SITE_SCATTER)
        return (struct node){point, 2 * frequency, 0.5F / (float)accesses_in_site(point)};
    if (is_mostly_cached(point))
        return (struct node){point, 0.05F * frequency, 0.5F, .is_last_resort = true,
                             .is_mostly_cached = true};
    return (struct node){point, frequency, 0.5F,
                         image_isa(point.image) == ISA_K1OM && precedes_gather_loop(point)};
}

static uint32_t add_node(const struct builder *builder, struct point point)
{
    struct numbering *nodes = &builder->graph->nodes;
    uint32_t known = nodes->count, number = numbering_add(nodes, (uintptr_t)point_insn(point));
    if (nodes->count > known) {
        ((struct node *)numbering_value(nodes, number))->point = point;
        __builtin_prefetch(point_insn(point));
    }
    return number;
}

static uint32_t find_node(const struct graph *graph, const struct code *code, uint32_t index)
{
    uint32_t number = numbering_find(&graph->nodes, (uintptr_t)&code->insns[index]);
    return number == NUMBERING_NONE ? NODE_UNSAMPLED : number;
}

static void add_edge(GArray *edges, uint32_t from, uint32_t to, float chance)
{
    g_array_append_val(edges, ((struct edge){from, to, chance, guess_certainty}));
}

/* Where a branch leads to code that runs as often as the branch does, it is mostly taken. */
static void weigh_by_heat(const struct heat *heat, struct point branch, uint32_t to_index,
                          struct edge *edge)
{
    struct index_list after = code_successors(branch.code, branch.index);
    if (after.count != 2)
        return;
    double own = heat_at(heat, branch), ways[2];
    for (int way = 0; way < 2; way++)
        ways[way] = fmin(
            heat_at(heat, (struct point){branch.image, branch.code, index_at(after, way)}), own);
    int way = to_index == index_at(after, 1);
    edge->chance = (float)CLAMP(ways[way] / (ways[0] + ways[1]), 0.001, 0.999);
    edge->certainty = (float)CLAMP(own, guess_certainty, heat_certainty);
}

static void add_step(struct arrival arrival, void *context)
{
    const struct builder *builder = context;
    struct edge edge = {add_node(builder, arrival.from), builder->target, arrival.chance,
                        guess_certainty};
    if (builder->plan->heat && point_insn(arrival.from)->flow == FLOW_BRANCH)
        weigh_by_heat(builder->plan->heat, arrival.from,
                      graph_node(builder->graph, builder->target)->point.index, &edge);
    g_array_append_val(builder->graph->steps, edge);
}

static void walk_back(struct builder *builder)
{
    struct graph *graph = builder->graph;
    builder->target = FIRST_INSN_NODE;
    for (int depth = 0; depth < MAX(builder->plan->reach, 1); depth++) {
        for (uint32_t end = graph->nodes.count; builder->target < end; builder->target++)
            transfers_into(builder->transfers, graph_node(graph, builder->target)->point, add_step,
                           builder);
        if (depth == 0)
            builder->beside_landings = graph->nodes.count;
    }
}

/* A load far from any landing is still a suspect if its value is first used at one. */
static void add_distant_loads(const struct builder *builder, struct point function)
{
    for (struct point load = {function.image, function.code, 0}; load.index < load.code->count;
         load.index++) {
        if (!graph_can_cause(point_insn(load), builder->plan->cause))
            continue;
        struct readers readers = readers_of(load.code, load.index);
        for (unsigned i = 0; i < readers.count; i++) {
            uint32_t reader = find_node(builder->graph, load.code, readers.list[i].index);
            if (reader >= FIRST_INSN_NODE && reader < builder->beside_landings)
                add_node(builder, load);
        }
    }
}

static void sort_by_source(GArray *edges)
{
    g_autofree struct edge *unsorted = g_memdup2(edges->data, edges->len * sizeof(struct edge));
    g_autofree struct keyed *order = g_new(struct keyed, edges->len);
    for (guint i = 0; i < edges->len; i++)
        order[i] = (struct keyed){(uint64_t)unsorted[i].from << 32 | unsorted[i].to, i};
    sort_keyed(order, edges->len);
    for (guint i = 0; i < edges->len; i++)
        g_array_index(edges, struct edge, i) = unsorted[order[i].index];
}

/* Gives each node's remaining chance to the two nodes that are no instructions. */
static void close_steps(const struct builder *builder)
{
    const float rounding = 1e-4F;
    GArray *steps = builder->graph->steps;
    sort_by_source(steps);
    guint known = steps->len, next = 0;
    add_edge(steps, NODE_ELSEWHERE, NODE_ELSEWHERE, 1);
    for (uint32_t node = FIRST_INSN_NODE; node < builder->graph->nodes.count; node++) {
        struct point point = graph_node(builder->graph, node)->point;
        guint first = next;
        while (next < known && g_array_index(steps, struct edge, next).from == node)
            next++;

        float left = 1;
        for (guint i = first; i < next; i++)
            left -= g_array_index(steps, struct edge, i).chance;
        float leaving = MIN(transfers_chance_of_leaving(builder->transfers, point), left);
        left -= leaving;
        if (leaving > rounding)
            add_edge(steps, node, NODE_ELSEWHERE, leaving);
        if (left > rounding)
            add_edge(steps, node, NODE_UNSAMPLED, left);
        if (left > rounding && next > first)
            g_array_index(steps, struct edge, steps->len - 1).certainty =
                g_array_index(steps, struct edge, first).certainty;
    }
    sort_by_source(steps);
}

/* With no reader to wait for, a sample lands on the next instruction. */
static void add_stalls(struct graph *graph)
{
    const float least_chance = 0.02F;
    for (uint32_t node = FIRST_INSN_NODE, step = 0; node < graph->nodes.count; node++) {
        struct point point = graph_node(graph, node)->point;
        if (graph_node(graph, node)->suspicion == 0)
            continue;
        struct readers readers = readers_of(point.code, point.index);
        guint first = graph->stalls->len;
        for (unsigned i = 0; i < readers.count; i++)
            add_edge(graph->stalls, node, find_node(graph, point.code, readers.list[i].index),
                     MAX(readers.list[i].chance, least_chance));
        for (; step < graph->steps->len; step++) {
            struct edge edge = g_array_index(graph->steps, struct edge, step);
            if (edge.from > node)
                break;
            if (edge.from == node && readers.chance_of_none > 0)
                add_edge(graph->stalls, node, edge.to, edge.chance * readers.chance_of_none);
        }

        float sum = 0;
        for (guint i = first; i < graph->stalls->len; i++)
            sum += g_array_index(graph->stalls, struct edge, i).chance;
        for (guint i = first; i < graph->stalls->len; i++)
            g_array_index(graph->stalls, struct edge, i).chance /= sum;
    }
}

struct graph *graph_build(const struct transfers *transfers, const struct landing *landings,
                          uint32_t count, const struct graph_plan *plan)
{
    struct graph *graph = g_new(struct graph, 1);
    graph->landing_count = count;
    numbering_init(&graph->nodes, sizeof(struct node));
    graph->steps = g_array_new(false, false, sizeof(struct edge));
    graph->stalls = g_array_new(false, false, sizeof(struct edge));
    numbering_reserve(&graph->nodes, (size_t)count * (plan->reach + 1));
    numbering_add(&graph->nodes, NODE_ELSEWHERE);
    numbering_add(&graph->nodes, NODE_UNSAMPLED);

    struct numbering functions; /* struct point */
    numbering_init(&functions, sizeof(struct point));
    for (uint32_t i = 0; i < count; i++)
        *(struct point *)numbering_at(&functions, (uintptr_t)landings[i].point.code) =
            landings[i].point;
    struct builder builder = {graph, transfers, plan, plan->sampled ?: &functions};
    for (uint32_t i = 0; i < count; i++)
        add_node(&builder, landings[i].point);
    walk_back(&builder);
    for (uint32_t i = 0; plan->has_stalls && i < functions.count; i++)
        add_distant_loads(&builder, *(struct point *)numbering_value(&functions, i));
    for (struct node *all = graph->nodes.values, *node = all + FIRST_INSN_NODE;
         node < all + graph->nodes.count; node++)
        *node = describe(&builder, node->point);
    numbering_clear(&functions);

    if (plan->has_stalls || !plan->is_for_tracing)
        close_steps(&builder);
    if (plan->has_stalls)
        add_stalls(graph);
    return graph;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    numbering_clear(&graph->nodes);
    g_array_unref(graph->steps);
    g_array_unref(graph->stalls);
    g_free(graph);
}
