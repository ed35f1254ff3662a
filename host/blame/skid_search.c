#include "host/blame/skid_search.h"

#include <math.h>
#include <stdlib.h>

#include "host/base/order.h"
#include "host/base/parallel.h"

enum { QUICK_ROUNDS = 40, FINAL_ROUNDS = 160, FINALISTS = LANES / 2 };

/* A skid that is this many nats behind the best is 50 times less likely. */
static const double rival_margin = 4;
static const float surprise_of_free_shape = 2;

struct trial {
    struct skid_candidate candidate;
    bool is_free;
    struct fit_quality quality;
    double cost;
};

struct search {
    const struct graph *graph;
    const struct landing *landings;
    uint32_t count;
    GArray *trials;
};

struct fit *skid_search_start(const struct graph *graph, const struct landing *landings,
                              uint32_t count, double scale)
{
    struct fit *fit = fit_new(graph);
    double samples = 0, suspicion = 0;
    for (uint32_t i = 0; i < count; i++) {
        fit->samples[FIRST_INSN_NODE + i] += (float)(landings[i].samples * scale);
        samples += landings[i].samples * scale;
    }
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        suspicion += graph_node(graph, node)->suspicion;
    for (uint32_t node = 0; suspicion > 0 && node < graph->nodes.count; node++)
        fit->rates[node] *= (float)(samples / suspicion);
    return fit;
}

static void run_trials(const struct search *search, struct trial *trials, unsigned count,
                       int rounds)
{
    AUTO(fit) *fit = skid_search_start(search->graph, search->landings, search->count, 1);
    for (int lane = 0; lane < LANES; lane++) {
        fit_set_skid(fit, lane, &trials[lane % count].candidate.skid);
        fit->is_skid_free[lane] = trials[lane % count].is_free;
    }
    fit_run_sparsely(fit, rounds);
    struct fit_quality qualities[LANES];
    fit_judge(fit, qualities);
    for (unsigned lane = 0; lane < count; lane++) {
        trials[lane].quality = qualities[lane];
        trials[lane].candidate.skid = fit_skid(fit, (int)lane);
    }
}

static void run_quick_trials(size_t batch, void *context)
{
    const struct search *search = context;
    run_trials(search, &g_array_index(search->trials, struct trial, batch * LANES),
               MIN(LANES, search->trials->len - batch * LANES), QUICK_ROUNDS);
}

static int compare_trials(const void *left, const void *right)
{
    return ORDER(((const struct trial *)left)->cost, ((const struct trial *)right)->cost);
}

/* No real program follows the model exactly. With enough samples every flaw would look decisive, so
 * misfits count in units of the best one's. Returns that unit. */
static double rank(const struct search *search, GArray *trials)
{
    struct trial *all = (struct trial *)trials->data;
    double fewest_strays = INFINITY, least_misfit = INFINITY;
    for (guint i = 0; i < trials->len; i++)
        fewest_strays = fmin(fewest_strays, all[i].quality.strays);

    /* What no skid explains, such as samples from another image, says nothing about any of them. */
    for (guint i = 0; i < trials->len; i++) {
        all[i].cost = all[i].quality.misfit + all[i].quality.strays - fewest_strays;
        least_misfit = fmin(least_misfit, all[i].cost);
    }
    double dispersion = fmax(2 * least_misfit / (search->count + 10), 1);
    for (guint i = 0; i < trials->len; i++)
        all[i].cost = all[i].cost / dispersion + all[i].quality.freedom + all[i].candidate.surprise;
    g_array_sort(trials, compare_trials);
    return dispersion;
}

/* A fit can only reshape the parts that have some weight. */
static struct trial set_free(struct trial trial)
{
    const float seed_weight = 0.003F;
    for (int part = 0; part < SKID_PARTS; part++)
        trial.candidate.skid.weights[part] =
            trial.candidate.skid.weights[part] * (1 - SKID_PARTS * seed_weight) + seed_weight;
    trial.candidate.surprise += surprise_of_free_shape;
    trial.is_free = true;
    return trial;
}

/* What it costs to say that no cause is in reach of any landing. */
static double cost_of_no_cause(const struct search *search)
{
    /* Set so that a lone landing is enough for a stall or a short skid, but not for a long one. */
    const double surprise_of_each = 5.3;
    double cost = 0;
    for (uint32_t i = 0; i < search->count; i++)
        cost += 0.5 * log1p(search->landings[i].samples) + surprise_of_each;
    return cost;
}

struct skid_ranking skid_search(const struct graph *graph, const struct landing *landings,
                                uint32_t count)
{
    g_autoptr(GArray) candidates = skid_candidates();
    g_autoptr(GArray) trials = g_array_new(false, true, sizeof(struct trial));
    struct search search = {graph, landings, count, trials};
    g_array_set_size(trials, candidates->len);
    struct trial *all = (struct trial *)trials->data;
    for (guint i = 0; i < candidates->len; i++)
        all[i].candidate = g_array_index(candidates, struct skid_candidate, i);
    parallel_for((trials->len + LANES - 1) / LANES, run_quick_trials, &search);
    rank(&search, trials);

    g_array_set_size(trials, LANES);
    all = (struct trial *)trials->data;
    for (int i = 0; i < FINALISTS; i++)
        all[FINALISTS + i] = set_free(all[i]);
    run_trials(&search, all, LANES, FINAL_ROUNDS);

    struct skid_ranking ranking = {.dispersion = (float)rank(&search, trials)};
    ranking.is_best_free = all[0].is_free;
    while (ranking.count < LANES && all[ranking.count].cost <= all[0].cost + rival_margin) {
        ranking.skids[ranking.count] = all[ranking.count].candidate.skid;
        ranking.count++;
    }
    if (cost_of_no_cause(&search) <= all[0].cost + rival_margin) {
        ranking.count = MIN(ranking.count + 1, LANES);
        ranking.skids[ranking.count - 1] = (struct skid){0};
    }
    return ranking;
}
