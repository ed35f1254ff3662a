#include "host/blame/circuit.h"

#include "host/base/sorting.h"

#define NO_VALUE UINT32_MAX

struct arrow {
    uint64_t to;
    uint32_t from, factor;
};

struct builder {
    const struct graph *graph;
    const bool *has_part;
    uint32_t seen;
    uint32_t (*landed)[SKID_PARTS]; /* the value of each part at each of the seen nodes */
    struct circuit circuit;
    uint32_t term_count;
};

/* The edges by their targets. A node's only edge is certain. */
static GArray *arrows_of(const GArray *edges, uint32_t first_factor)
{
    const struct edge *all = (const struct edge *)edges->data;
    GArray *arrows = g_array_sized_new(false, false, sizeof(struct arrow), edges->len);
    for (guint first = 0, siblings; first < edges->len; first += siblings) {
        siblings = edges_count_siblings(edges, first);
        for (guint i = first; i < first + siblings; i++) {
            struct arrow arrow = {all[i].to, all[i].from,
                                  siblings > 1 ? first_factor + i : FACTOR_ONE};
            if (arrow.to != NODE_UNSAMPLED)
                g_array_append_val(arrows, arrow);
        }
    }
    sort_by_key(arrows->data, arrows->len, sizeof(struct arrow));
    return arrows;
}

static void add_term(struct builder *builder, uint32_t source, uint32_t factor)
{
    if (source != NO_VALUE)
        builder->circuit.terms[builder->term_count++] = (struct term){source, factor};
}

/* Of the terms since the last one. Returns its value. */
static uint32_t end_sum(struct builder *builder)
{
    builder->circuit.first_terms[++builder->circuit.sum_count] = builder->term_count;
    return builder->graph->nodes.count + builder->circuit.sum_count - 1;
}

/* `before` and `after` hold each node's value. */
static void drift(struct builder *builder, const GArray *arrows, const uint32_t *before,
                  uint32_t *after)
{
    const struct arrow *all = (const struct arrow *)arrows->data;
    memset(after, 0xff, builder->graph->nodes.count * sizeof *after);
    for (guint i = 0; i < arrows->len;) {
        uint32_t first = builder->term_count, to = all[i].to;
        for (; i < arrows->len && all[i].to == to; i++)
            add_term(builder, before[all[i].from], all[i].factor);
        if (builder->term_count == first + 1 && builder->circuit.terms[first].factor == FACTOR_ONE)
            after[to] = builder->circuit.terms[--builder->term_count].source;
        else if (builder->term_count > first)
            after[to] = end_sum(builder);
    }
}

static void land(struct builder *builder, int part, const uint32_t *values)
{
    for (uint32_t node = 0; builder->has_part[part] && node < builder->seen; node++)
        builder->landed[node][part] = values[node];
}

/* From the causes along `first_arrows`, and on by steps until the last part that has weight. */
static void add_parts(struct builder *builder, int first, int last, const GArray *first_arrows,
                      const GArray *steps, const uint32_t *rates)
{
    uint32_t nodes = builder->graph->nodes.count;
    g_autofree uint32_t *values = g_new(uint32_t, 2 * nodes);
    while (last >= first && !builder->has_part[last])
        last--;
    const uint32_t *before = rates;
    for (int part = first; part <= last; part++) {
        uint32_t *after = values + (size_t)(part % 2) * nodes;
        drift(builder, part == first ? first_arrows : steps, before, after);
        land(builder, part, after);
        before = after;
    }
}

/* Leaves the sums that lead to the last `seen`, and numbers them without gaps. */
static void keep_needed(struct circuit *circuit, uint32_t nodes, uint32_t seen)
{
    g_autofree uint32_t *numbers = g_new0(uint32_t, nodes + circuit->sum_count); /* 0: not needed */
    for (uint32_t sum = circuit->sum_count; sum--;) {
        numbers[nodes + sum] |= sum >= circuit->sum_count - seen;
        for (uint32_t i = circuit->first_terms[sum];
             numbers[nodes + sum] && i < circuit->first_terms[sum + 1]; i++)
            numbers[circuit->terms[i].source] = true;
    }

    uint32_t sum_count = 0, term_count = 0;
    for (uint32_t sum = 0, first = 0, end; sum < circuit->sum_count; sum++, first = end) {
        end = circuit->first_terms[sum + 1];
        if (!numbers[nodes + sum])
            continue;
        for (const struct term *term = circuit->terms + first; term < circuit->terms + end; term++)
            circuit->terms[term_count++] = (struct term){
                term->source < nodes ? term->source : numbers[term->source], term->factor};
        numbers[nodes + sum] = nodes + sum_count++;
        circuit->first_terms[sum_count] = term_count;
    }
    *circuit = (struct circuit){g_renew(struct term, circuit->terms, term_count),
                                g_renew(uint32_t, circuit->first_terms, sum_count + 1), sum_count};
}

struct circuit circuit_build(const struct graph *graph, const bool has_part[SKID_PARTS])
{
    uint32_t nodes = graph->nodes.count, seen = FIRST_INSN_NODE + graph->landing_count;
    g_autoptr(GArray) steps = arrows_of(graph->steps, FIRST_STEP_FACTOR);
    g_autoptr(GArray) stalls = arrows_of(graph->stalls, FIRST_STEP_FACTOR + graph->steps->len);
    g_autofree uint32_t *rates = g_new0(uint32_t, nodes);
    for (uint32_t node = 0; node < nodes; node++)
        rates[node] = graph_node(graph, node)->suspicion > 0 ? node : NO_VALUE;
    g_autofree uint32_t(*landed)[SKID_PARTS] = g_malloc_n(seen, sizeof *landed);
    memset(landed, 0xff, seen * sizeof *landed);

    size_t most_terms = (size_t)SKID_PARTS * (steps->len + seen) + stalls->len;
    struct builder builder = {
        graph,
        has_part,
        seen,
        landed,
        {g_new(struct term, most_terms), g_new(uint32_t, (size_t)SKID_PARTS * nodes + 1)}};
    builder.circuit.first_terms[0] = 0;
    land(&builder, 0, rates);
    add_parts(&builder, 1, SKID_REACH, steps, steps, rates);
    add_parts(&builder, SKID_AT_READER, SKID_PAST_READER, stalls, steps, rates);
    for (uint32_t node = 0; node < seen; node++) {
        for (int part = 0; part < SKID_PARTS; part++)
            add_term(&builder, landed[node][part], FIRST_SKID_FACTOR + part);
        end_sum(&builder);
    }
    keep_needed(&builder.circuit, nodes, seen);
    return builder.circuit;
}

void circuit_clear(struct circuit *circuit)
{
    g_free(circuit->terms);
    g_free(circuit->first_terms);
}
