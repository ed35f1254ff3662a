#include <math.h>

#include "host/base/order.h"
#include "host/binary/callers.h"
#include "host/blame/skid_search.h"
#include "host/blame/trace.h"

enum {
    SEARCH_LANDINGS = 1000, /* the skid shows in the hottest functions */
    CALLER_LIMIT = 32,
    ENTRY_BYTES = 8 * SKID_REACH,
    FIT_ROUNDS = 240,
    DRAW_ROUNDS = 80,
    FEWEST_ROUNDS = 32,
    NODES_FOR_ALL_ROUNDS = 10000,
    DRAW_SEED = 1,
};

/* Beyond this, single precision would lose more than further samples add. */
static const double most_samples = 1e6;

struct fitter {
    const struct evidence *evidence;
    const struct landing *landings; /* the evidence's, scaled to at most most_samples */
    struct skid_ranking ranking;
    struct graph *graph;
};

/* A miss just before a call lands in the callee, perhaps leaving the caller with no sample. */
static void add_callers(struct transfers *transfers, const struct evidence *evidence)
{
    g_autoptr(GPtrArray) images = g_ptr_array_new();
    for (uint32_t i = 0; i < evidence->landing_count; i++)
        if (!g_ptr_array_find(images, evidence->landings[i].point.image, NULL))
            g_ptr_array_add(images, evidence->landings[i].point.image);
    for (guint image = 0; image < images->len; image++) {
        g_autoptr(GPtrArray) callees = g_ptr_array_new();
        for (uint32_t i = 0; i < evidence->landing_count; i++) {
            struct point point = evidence->landings[i].point;
            if (point.image == images->pdata[image] &&
                point_insn(point)->address - point.code->function->start < ENTRY_BYTES)
                g_ptr_array_add(callees, (void *)point.code->function);
        }
        g_autoptr(GPtrArray) callers =
            callees->len ? callers_find(images->pdata[image], callees, CALLER_LIMIT) : NULL;
        for (guint i = 0; callers && i < callers->len; i++)
            transfers_add_function(transfers, images->pdata[image],
                                   code_of(images->pdata[image], callers->pdata[i]));
    }
}

static int compare_by_function_samples(const void *left, const void *right, void *samples)
{
    const struct landing *a = left, *b = right;
    double a_samples = *(double *)numbering_at(samples, (uintptr_t)a->point.code);
    double b_samples = *(double *)numbering_at(samples, (uintptr_t)b->point.code);
    return ORDER(b_samples, a_samples)
               ?: ORDER(point_insn(a->point)->address, point_insn(b->point)->address);
}

/* Whole functions, since a fit takes an instruction that it is not given for one with no samples.
 */
static GArray *hottest_landings(const struct landing *landings, uint32_t count)
{
    struct numbering samples;
    numbering_init(&samples, sizeof(double));
    for (uint32_t i = 0; i < count; i++)
        *(double *)numbering_at(&samples, (uintptr_t)landings[i].point.code) += landings[i].samples;
    GArray *hottest = g_array_new(false, false, sizeof(struct landing));
    g_array_append_vals(hottest, landings, count);
    g_array_sort_with_data(hottest, compare_by_function_samples, &samples);
    numbering_clear(&samples);

    const struct landing *sorted = (const struct landing *)hottest->data;
    uint32_t kept = MIN(count, SEARCH_LANDINGS);
    while (kept < count && sorted[kept].point.code == sorted[kept - 1].point.code)
        kept++;
    return g_array_set_size(hottest, kept);
}

static struct skid_ranking rank_skids(const struct fitter *fitter, struct transfers *transfers)
{
    const struct evidence *evidence = fitter->evidence;
    if (evidence->skid)
        return (struct skid_ranking){.count = 1, .skids = {*evidence->skid}, .dispersion = 1};
    g_autoptr(GArray) hottest = hottest_landings(fitter->landings, evidence->landing_count);
    struct graph_plan plan = {evidence->cause, SKID_REACH, true, evidence->heat};
    AUTO(graph) *graph =
        graph_build(transfers, (struct landing *)hottest->data, hottest->len, &plan);
    return skid_search(graph, (struct landing *)hottest->data, hottest->len);
}

static struct graph *build_whole_graph(const struct fitter *fitter, struct transfers *transfers)
{
    struct graph_plan plan = {.cause = fitter->evidence->cause, .heat = fitter->evidence->heat};
    for (unsigned i = 0; i < fitter->ranking.count; i++) {
        const struct skid *skid = &fitter->ranking.skids[i];
        plan.reach = MAX(plan.reach, skid_longest(skid));
        plan.has_stalls |= skid->weights[SKID_AT_READER] + skid->weights[SKID_PAST_READER] > 0;
    }
    return graph_build(transfers, fitter->landings, fitter->evidence->landing_count, &plan);
}

static int rounds_for(const struct graph *graph, int rounds)
{
    return CLAMP((int)(rounds * (double)NODES_FOR_ALL_ROUNDS / graph->nodes.count), FEWEST_ROUNDS,
                 rounds);
}

static float *first_lane(const lanes *values, size_t count)
{
    float *lane = g_new(float, count + 1);
    for (size_t i = 0; i < count; i++)
        lane[i] = values[i][0];
    return lane;
}

static struct verdict *trace_first_lane(const struct fit *fit, uint32_t landing_count)
{
    const struct graph *graph = fit->graph;
    g_autofree float *rates = first_lane(fit->rates, graph->nodes.count);
    g_autofree float *steps = first_lane(fit->steps, graph->steps->len);
    g_autofree float *stalls = first_lane(fit->stalls, graph->stalls->len);
    g_autofree float *least_sums = first_lane(fit->samples + FIRST_INSN_NODE, landing_count);
    for (uint32_t i = 0; i < landing_count; i++)
        least_sums[i] /= FIT_STRAY_RATIO;
    struct weights weights = {fit_skid(fit, 0), rates, steps, stalls, least_sums};
    return trace_landings(graph, landing_count, &weights);
}

/* A count with the spread that sampling gives it. */
static float vary(GRand *random, double count)
{
    if (count <= 0)
        return 0;
    double variance = log1p(1 / count);
    double normal =
        sqrt(-2 * log1p(-g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
    return (float)(count * exp(sqrt(variance) * normal - variance / 2));
}

static float random_weight(GRand *random)
{
    return (float)(0.001 - log1p(-g_rand_double(random)));
}

/* Each lane gets samples of its own, and a start of its own: where the samples cannot choose
 * between causes, the start does, so the lanes spread over all the answers. */
static void randomise(const struct fitter *fitter, GRand *random, struct fit *fit, lanes *kept)
{
    for (int lane = 0; lane < LANES; lane++) {
        fit_set_skid(fit, lane, &fitter->ranking.skids[0]);
        fit->is_skid_free[lane] = fitter->ranking.is_best_free;
        for (uint32_t i = 0; i < fitter->evidence->landing_count; i++) {
            const struct landing *landing = &fitter->landings[i];
            float dispersion = fitter->ranking.dispersion;
            kept[FIRST_INSN_NODE + i][lane] = vary(random, landing->kept_samples / dispersion);
            fit->samples[FIRST_INSN_NODE + i][lane] =
                kept[FIRST_INSN_NODE + i][lane] +
                vary(random, (landing->samples - landing->kept_samples) / dispersion);
        }
        for (uint32_t node = 0; node < fit->graph->nodes.count; node++)
            if (fit->rates[node][lane] > 0)
                fit->rates[node][lane] *= random_weight(random);
        for (guint edge = 0; edge < fit->graph->steps->len; edge++)
            fit->step_guesses[edge][lane] *= random_weight(random);
    }
}

/* Puts each cause's part of `kept`, scaled to the evidence, at `offset` in its doubt. */
static void note_doubts(const struct fitter *fitter, struct fit *fit, const lanes *kept,
                        GArray *doubts, size_t offset)
{
    const struct graph *graph = fit->graph;
    lanes sum = (lanes){0} + G_MINFLOAT;
    double real_sum = 0;
    for (uint32_t i = 0; i < fitter->evidence->landing_count; i++) {
        sum += kept[FIRST_INSN_NODE + i];
        real_sum += fitter->evidence->landings[i].kept_samples;
    }
    g_autofree lanes *caused = g_new(lanes, graph->nodes.count);
    fit_attribute(fit, kept, caused);
    for (uint32_t node = FIRST_INSN_NODE, cause = 0; node < graph->nodes.count; node++) {
        if (graph_node(graph, node)->suspicion == 0)
            continue;
        if (cause == doubts->len)
            g_array_append_val(doubts, ((struct doubt){.cause = graph_node(graph, node)->point}));
        lanes samples = caused[node] / sum * (float)real_sum;
        memcpy((char *)&g_array_index(doubts, struct doubt, cause++) + offset, &samples,
               sizeof samples);
    }
}

static struct fit *start_fit(const struct fitter *fitter)
{
    return skid_search_start(fitter->graph, fitter->landings, fitter->evidence->landing_count,
                             1 / fitter->ranking.dispersion);
}

static struct verdict *fit_best_and_rivals(const struct fitter *fitter, lanes *kept)
{
    AUTO(fit) *fit = start_fit(fitter);
    for (int lane = 0; lane < LANES; lane++)
        fit_set_skid(fit, lane, &fitter->ranking.skids[lane % fitter->ranking.count]);
    fit_run_sparsely(fit, rounds_for(fitter->graph, FIT_ROUNDS));

    struct verdict *verdict = trace_first_lane(fit, fitter->evidence->landing_count);
    verdict->rival_count = fitter->ranking.count;
    for (uint32_t i = 0; i < fitter->evidence->landing_count; i++)
        kept[FIRST_INSN_NODE + i] += (float)fitter->landings[i].kept_samples;
    note_doubts(fitter, fit, kept, verdict->doubts, offsetof(struct doubt, rivals));
    return verdict;
}

static struct landing *scale_landings(const struct evidence *evidence)
{
    struct landing *landings =
        g_memdup2(evidence->landings, evidence->landing_count * sizeof *landings);
    double samples = 0;
    for (uint32_t i = 0; i < evidence->landing_count; i++)
        samples += landings[i].samples;
    for (uint32_t i = 0; samples > most_samples && i < evidence->landing_count; i++) {
        landings[i].samples *= most_samples / samples;
        landings[i].kept_samples *= most_samples / samples;
    }
    return landings;
}

struct verdict *verdict_by_fitting(const struct evidence *evidence)
{
    AUTO(transfers) *transfers = transfers_new();
    for (uint32_t i = 0; i < evidence->landing_count; i++)
        transfers_add_function(transfers, evidence->landings[i].point.image,
                               evidence->landings[i].point.code);
    add_callers(transfers, evidence);

    g_autofree struct landing *landings = scale_landings(evidence);
    struct fitter fitter = {.evidence = evidence, .landings = landings};
    fitter.ranking = rank_skids(&fitter, transfers);
    AUTO(graph) *graph = fitter.graph = build_whole_graph(&fitter, transfers);
    g_autofree lanes *kept = g_new0(lanes, graph->nodes.count);
    struct verdict *verdict = fit_best_and_rivals(&fitter, kept);

    g_autoptr(GRand) random = g_rand_new_with_seed(DRAW_SEED);
    for (size_t first = 0; first < DRAWS; first += LANES) {
        AUTO(fit) *fit = start_fit(&fitter);
        randomise(&fitter, random, fit, kept);
        fit_run(fit, rounds_for(graph, DRAW_ROUNDS));
        note_doubts(&fitter, fit, kept, verdict->doubts,
                    offsetof(struct doubt, draws) + first * sizeof(float));
    }
    return verdict;
}
