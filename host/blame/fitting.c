/* The skid shows in the hottest functions, and most samples lie in a few more. So the costly fits
 * keep to those, and their time has a bound however large the program is. */
#include "host/base/parallel.h"
#include "host/binary/callers.h"
#include "host/blame/cold_fit.h"
#include "host/blame/hot_fit.h"
#include "host/blame/ranking.h"

enum {
    SEARCH_LANDINGS = 300,
    HOT_LANDINGS = 1000,
    SEARCH_NODES = 6000,
    HOT_NODES = 12000,
    CALLER_LIMIT = 32,
    ENTRY_BYTES = 8 * SKID_REACH,
};

/* Beyond this, single precision would lose more than further samples add. */
static const double most_samples = 1e6;

/* The landings by their function's samples, scaled to at most most_samples. */
struct ranked {
    struct landing *landings;
    uint32_t *rank_of; /* for each of the evidence's landings */
    uint32_t count;
    double scale;
};

/* A miss just before a call lands in the callee, perhaps leaving the caller with no sample. */
static void add_callers(GArray *functions, const struct landing *landings, uint32_t count)
{
    g_autoptr(GPtrArray) images = g_ptr_array_new();
    for (uint32_t i = 0; i < count; i++)
        if (!g_ptr_array_find(images, landings[i].point.image, NULL))
            g_ptr_array_add(images, landings[i].point.image);
    for (guint image = 0; image < images->len; image++) {
        g_autoptr(GPtrArray) callees = g_ptr_array_new();
        for (uint32_t i = 0; i < count; i++) {
            struct point point = landings[i].point;
            if (point.image == images->pdata[image] &&
                point_insn(point)->address - point.code->function->start < ENTRY_BYTES)
                g_ptr_array_add(callees, (void *)point.code->function);
        }
        g_autoptr(GPtrArray) callers =
            callees->len ? callers_find(images->pdata[image], callees, CALLER_LIMIT) : NULL;
        for (guint i = 0; callers && i < callers->len; i++) {
            struct point caller = {images->pdata[image],
                                   code_of(images->pdata[image], callers->pdata[i])};
            g_array_append_val(functions, caller);
        }
    }
}

static struct ranked rank_landings(const struct evidence *evidence, const uint32_t *ranking)
{
    uint32_t count = evidence->landing_count;
    double samples = 0;
    for (uint32_t i = 0; i < count; i++)
        samples += evidence->landings[i].samples;
    struct ranked ranked = {g_new0(struct landing, count), g_new0(uint32_t, count), count,
                            samples > most_samples ? most_samples / samples : 1};
    for (uint32_t rank = 0; rank < count; rank++) {
        struct landing landing = evidence->landings[ranking[rank]];
        ranked.landings[rank] = (struct landing){landing.point, landing.samples * ranked.scale,
                                                 landing.kept_samples * ranked.scale};
        ranked.rank_of[ranking[rank]] = rank;
    }
    return ranked;
}

/* Whole functions if it can: a fit takes an instruction that it is not given for one with no
 * samples. */
static uint32_t cut_near(const struct ranked *ranked, uint32_t wanted)
{
    uint32_t count = MIN(ranked->count, wanted);
    while (count < MIN(ranked->count, 2 * wanted) &&
           ranked->landings[count].point.code == ranked->landings[count - 1].point.code)
        count++;
    return count;
}

/* Of about *count landings or, if they take more than `most_nodes`, of fewer. */
static struct graph *graph_of_hottest(const struct ranked *ranked,
                                      const struct transfers *transfers,
                                      const struct graph_plan *plan, uint32_t most_nodes,
                                      uint32_t *count)
{
    for (uint32_t wanted = *count;; wanted /= 2) {
        *count = cut_near(ranked, wanted);
        struct graph *graph = graph_build(transfers, ranked->landings, *count, plan);
        if (graph->nodes.count <= most_nodes || wanted == 1)
            return graph;
        graph_free(graph);
    }
}

static struct skid_ranking rank_skids(const struct evidence *evidence, const struct ranked *ranked,
                                      const struct transfers *transfers)
{
    if (evidence->skid)
        return (struct skid_ranking){.count = 1, .skids = {*evidence->skid}, .dispersion = 1};
    struct graph_plan plan = {evidence->cause, SKID_REACH, true, evidence->heat};
    uint32_t count = SEARCH_LANDINGS;
    AUTO(graph) *graph = graph_of_hottest(ranked, transfers, &plan, SEARCH_NODES, &count);
    return skid_search(graph, ranked->landings, count);
}

static struct graph_plan plan_for(const struct evidence *evidence, const struct skid *skids,
                                  unsigned count)
{
    struct graph_plan plan = {.cause = evidence->cause, .heat = evidence->heat};
    for (const struct skid *skid = skids; skid < skids + count; skid++) {
        plan.reach = MAX(plan.reach, skid_longest(skid));
        plan.has_stalls |= skid_stalls(skid);
    }
    return plan;
}

/* Makes `hot` the verdict on all the landings, in the evidence's order and on its scale. */
static void join(struct verdict *hot, uint32_t hot_count, const struct verdict *cold,
                 const struct ranked *ranked)
{
    GArray *shares = g_array_new(false, false, sizeof(struct cause_share));
    uint32_t *first_share = g_new0(uint32_t, ranked->count + 1);
    for (uint32_t i = 0; i < ranked->count; i++) {
        uint32_t rank = ranked->rank_of[i];
        const struct verdict *from = rank < hot_count ? hot : cold;
        const uint32_t *first = &from->first_share[rank < hot_count ? rank : rank - hot_count];
        g_array_append_vals(shares, &g_array_index(from->shares, struct cause_share, first[0]),
                            first[1] - first[0]);
        first_share[i + 1] = shares->len;
    }
    g_array_unref(hot->shares);
    g_free(hot->first_share);
    hot->shares = shares;
    hot->first_share = first_share;
    for (guint i = 0; i < hot->doubts->len; i++) {
        struct doubt *doubt = &g_array_index(hot->doubts, struct doubt, i);
        for (int k = 0; k < DRAWS + RIVALS; k++)
            doubt->samples[k] /= (float)ranked->scale;
    }
}

struct halves {
    const struct evidence *evidence;
    const struct ranked *ranked;
    const struct skid_ranking *ranking;
    const struct transfers *transfers;
    const struct graph *hot_graph;
    struct verdict *hot, *cold;
};

static void fit_half(size_t half, void *context)
{
    struct halves *halves = context;
    const struct landing *landings = halves->ranked->landings;
    uint32_t hot_count = halves->hot_graph->landing_count,
             count = halves->ranked->count - hot_count;
    if (half == 0) {
        halves->hot = hot_fit(halves->hot_graph, landings, hot_count, halves->ranking);
        return;
    }
    struct skid bulk = skid_trim(&halves->ranking->skids[0]);
    struct graph_plan plan = plan_for(halves->evidence, &bulk, 1);
    struct numbering sampled;
    numbering_init(&sampled, 0);
    for (uint32_t i = 0; i < halves->ranked->count; i++)
        numbering_add(&sampled, (uintptr_t)landings[i].point.code);
    plan.is_for_tracing = true;
    plan.sampled = &sampled;
    halves->cold = cold_fit(halves->transfers, landings + hot_count, count, &plan, &bulk);
    numbering_clear(&sampled);
}

struct verdict *verdict_by_fitting(const struct evidence *evidence)
{
    g_autofree uint32_t *order = ranking_of(evidence->landings, evidence->landing_count);
    struct ranked ranked = rank_landings(evidence, order);
    g_autoptr(GArray) callers = ranking_functions(evidence->landings, order, ranked.count);
    add_callers(callers, ranked.landings, cut_near(&ranked, HOT_LANDINGS));
    AUTO(transfers) *transfers = transfers_new(callers);

    struct skid_ranking ranking = rank_skids(evidence, &ranked, transfers);
    struct graph_plan plan = plan_for(evidence, ranking.skids, ranking.count);
    uint32_t hot_count = HOT_LANDINGS;
    AUTO(graph) *hot_graph = graph_of_hottest(&ranked, transfers, &plan, HOT_NODES, &hot_count);
    struct halves halves = {evidence, &ranked, &ranking, transfers, hot_graph};
    parallel_for(2, fit_half, &halves);
    join(halves.hot, hot_count, halves.cold, &ranked);
    verdict_free(halves.cold);
    g_free(ranked.landings);
    g_free(ranked.rank_of);
    return halves.hot;
}
