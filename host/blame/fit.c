#include "host/blame/fit.h"

#include <math.h>

#include "host/blame/fit_work.h"

/* Vectors travel by pointer and macro: passing them by value would depend on the instruction set.
 */
typedef int lane_flags __attribute__((vector_size(sizeof(lanes))));
#define ALL(value) ((lanes){0} + (float)(value))
#define CHOOSE(flags, yes, no)                                                                     \
    ((lanes)(((flags) & (lane_flags)(yes)) | (~(flags) & (lane_flags)(no))))
#define AT_LEAST(value, least) CHOOSE((value) > (least), value, least)

/* The build keeps operations from being fused, so every form gives the same bits. Clang cannot
 * inline into clones. */
#ifdef __clang__
#define VECTORISED
#else
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default"), flatten))
#endif

/* Keeps products clear of denormal numbers, which are slow. */
static const float tiny = 1e-9F;

/* Zeroed. A vector that straddles two cache lines would take twice as long. */
static lanes *new_lanes(size_t count)
{
    return g_aligned_alloc0(count, sizeof(lanes), sizeof(lanes));
}

static void add_edges(struct fit_work *work, const GArray *edges, uint32_t first_factor)
{
    const struct edge *all = (const struct edge *)edges->data;
    for (guint i = 0; i < edges->len; i++)
        work->factors[first_factor + i] = ALL(all[i].chance);
    for (guint first = 0, siblings; first < edges->len; first += siblings)
        if ((siblings = edges_count_siblings(edges, first)) > 1)
            g_array_append_val(work->forks,
                               ((struct fork){all + first, first_factor + first, siblings}));
}

static void add_suspects(struct fit *fit)
{
    for (uint32_t node = FIRST_INSN_NODE; node < fit->graph->nodes.count; node++) {
        const struct node *cause = graph_node(fit->graph, node);
        struct suspect suspect = {node, cause->caution * (cause->is_mostly_cached ? 3 : 1),
                                  cause->is_last_resort};
        fit->rates[node] = ALL(cause->suspicion);
        if (cause->suspicion > 0)
            g_array_append_val(fit->work->suspects, suspect);
    }
    fit->work->previous_rates = new_lanes(fit->work->suspects->len + 1);
}

struct fit *fit_new(const struct graph *graph)
{
    uint32_t first_stall = FIRST_STEP_FACTOR + graph->steps->len;
    uint32_t factor_count = first_stall + graph->stalls->len;
    struct fit_work *work = g_new(struct fit_work, 1);
    *work = (struct fit_work){.seen = FIRST_INSN_NODE + graph->landing_count,
                              .forks = g_array_new(false, false, sizeof(struct fork)),
                              .suspects = g_array_new(false, false, sizeof(struct suspect)),
                              .factors = new_lanes(factor_count),
                              .previous_factors = new_lanes(factor_count),
                              .counts = new_lanes(factor_count),
                              .values = new_lanes(graph->nodes.count)};
    work->factors[FACTOR_ONE] = ALL(1);
    add_edges(work, graph->steps, FIRST_STEP_FACTOR);
    add_edges(work, graph->stalls, first_stall);

    struct fit *fit = g_new(struct fit, 1);
    *fit = (struct fit){.samples = new_lanes(work->seen),
                        .skid = work->factors + FIRST_SKID_FACTOR,
                        .graph = graph,
                        .rates = work->values,
                        .steps = work->factors + FIRST_STEP_FACTOR,
                        .stalls = work->factors + first_stall,
                        .step_guesses = new_lanes(graph->steps->len + 1),
                        .work = work};
    for (guint i = 0; i < graph->steps->len; i++)
        fit->step_guesses[i] =
            fit->steps[i] * g_array_index(graph->steps, struct edge, i).certainty;
    add_suspects(fit);
    return fit;
}

void fit_free(struct fit *fit)
{
    if (!fit)
        return;
    struct fit_work *work = fit->work;
    lanes *arrays[] = {work->factors, work->previous_factors, work->counts, work->values,
                       work->yields,  work->previous_rates,   fit->samples, fit->step_guesses};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_aligned_free(arrays[i]);
    g_array_unref(work->forks);
    g_array_unref(work->suspects);
    circuit_clear(&work->circuit);
    g_free(work);
    g_free(fit);
}

void fit_set_skid(struct fit *fit, int lane, const struct skid *skid)
{
    for (int part = 0; part < SKID_PARTS; part++)
        fit->skid[part][lane] = skid->weights[part];
    fit->work->reach = MAX(fit->work->reach, skid_longest(skid));
    fit->work->has_stalls |= skid_stalls(skid);
}

struct skid fit_skid(const struct fit *fit, int lane)
{
    struct skid skid;
    for (int part = 0; part < SKID_PARTS; part++)
        skid.weights[part] = fit->skid[part][lane];
    return skid;
}

static bool is_used(const struct fit_work *work, int part)
{
    return part <= work->reach || (part > SKID_REACH && work->has_stalls);
}

static void build_circuit(struct fit *fit)
{
    struct fit_work *work = fit->work;
    bool has_part[SKID_PARTS] = {0};
    for (int part = 0; part < SKID_PARTS; part++)
        for (int lane = 0; lane < LANES; lane++)
            has_part[part] |=
                fit->is_skid_free[lane] > 0 ? is_used(work, part) : fit->skid[part][lane] > 0;
    work->circuit = circuit_build(fit->graph, has_part);

    uint32_t nodes = fit->graph->nodes.count, count = nodes + work->circuit.sum_count;
    work->values = memcpy(new_lanes(count), fit->rates, nodes * sizeof(lanes));
    g_aligned_free(fit->rates);
    fit->rates = work->values;
    work->expected = work->values + count - work->seen;
    work->yields = new_lanes(count);
}

static void predict(const struct fit *fit)
{
    const struct circuit circuit = fit->work->circuit;
    const lanes *factors = fit->work->factors;
    lanes *values = fit->work->values, *sums = values + fit->graph->nodes.count;
    for (uint32_t sum = 0, i = 0; sum < circuit.sum_count; sum++) {
        lanes total = ALL(0);
        for (uint32_t end = circuit.first_terms[sum + 1]; i < end; i++)
            total += factors[circuit.terms[i].factor] * values[circuit.terms[i].source];
        sums[sum] = total;
    }
}

static void clear_counts(const struct fit *fit)
{
    const struct fit_work *work = fit->work;
    memset(work->counts, 0, FIRST_STEP_FACTOR * sizeof(lanes));
    for (guint i = 0; i < work->forks->len; i++) {
        struct fork fork = g_array_index(work->forks, struct fork, i);
        for (uint32_t k = 0; k < fork.count; k++)
            work->counts[fork.first_factor + k] = ALL(0);
    }
    for (guint i = 0; i < work->suspects->len; i++)
        work->yields[g_array_index(work->suspects, struct suspect, i).node] = ALL(0);
}

/* Takes the yields of the expected values back to the rates, and counts each factor's samples. The
 * yields of the sums are left 0. */
static void explain(const struct fit *fit)
{
    const struct circuit circuit = fit->work->circuit;
    const lanes *factors = fit->work->factors, *values = fit->work->values;
    lanes *yields = fit->work->yields, *of_sums = yields + fit->graph->nodes.count;
    lanes *counts = fit->work->counts;
    clear_counts(fit);
    for (uint32_t sum = circuit.sum_count, i = circuit.first_terms[sum]; sum--;) {
        lanes whole = of_sums[sum];
        of_sums[sum] = ALL(0);
        for (uint32_t first = circuit.first_terms[sum]; i > first;) {
            struct term term = circuit.terms[--i];
            lanes yield = factors[term.factor] * whole;
            yields[term.source] += yield;
            counts[term.factor] += yield * values[term.source];
        }
    }
}

/* Gives the yields of the expected values: how many times each was seen. */
static lanes *compare(struct fit *fit, const lanes *samples)
{
    struct fit_work *work = fit->work;
    lanes *surplus = work->yields + (work->expected - work->values);
    for (uint32_t node = 0; node < work->seen; node++) {
        lanes least = fit->samples[node] / FIT_STRAY_RATIO + tiny;
        surplus[node] = samples[node] / AT_LEAST(work->expected[node], least);
    }
    return surplus;
}

void fit_count(struct fit *fit)
{
    predict(fit);
    compare(fit, fit->samples)[NODE_ELSEWHERE] = ALL(1);
    explain(fit);
}

/* Plain steps crawl where neighbours explain the same samples, so each goes on by a part of the
 * one before (Nesterov's momentum), though never far towards 0. */
static void advance(lanes *value, const lanes *stepped, lanes *previous, float momentum)
{
    lanes ahead = *stepped + momentum * (*stepped - *previous);
    *previous = *stepped;
    *value = AT_LEAST(ahead, *stepped / 2);
}

static void normalise(lanes *values, guint count)
{
    lanes sum = ALL(0);
    for (guint i = 0; i < count; i++)
        sum += values[i];
    lanes scale = 1 / sum;
    for (guint i = 0; i < count; i++)
        values[i] *= scale;
}

static void update_fork(const struct fit *fit, struct fork fork, float momentum)
{
    const struct fit_work *work = fit->work;
    lanes *counts = work->counts + fork.first_factor, *chances = work->factors + fork.first_factor;
    bool is_step = chances < fit->stalls;
    for (uint32_t i = 0; i < fork.count; i++)
        counts[i] += is_step ? fit->step_guesses[chances - fit->steps + i]
                             : ALL(fork.edges[i].certainty * fork.edges[i].chance);
    normalise(counts, fork.count);
    for (uint32_t i = 0; i < fork.count; i++)
        advance(&chances[i], &counts[i], &work->previous_factors[fork.first_factor + i], momentum);
    normalise(chances, fork.count);
}

static void update_skid(struct fit *fit, float momentum)
{
    struct fit_work *work = fit->work;
    lanes next[SKID_PARTS], *counts = work->counts + FIRST_SKID_FACTOR;
    for (int part = 0; part < SKID_PARTS; part++)
        counts[part] = is_used(work, part) ? counts[part] + tiny : ALL(0);
    normalise(counts, SKID_PARTS);
    for (int part = 0; part < SKID_PARTS; part++)
        advance(&next[part], &counts[part], &work->previous_factors[FIRST_SKID_FACTOR + part],
                momentum);
    for (int part = SKID_LONGEST_BULK + 1; part <= SKID_REACH; part++)
        next[part] = CHOOSE(next[part] < next[part - 1], next[part], next[part - 1]);
    normalise(next, SKID_PARTS);
    for (int part = 0; part < SKID_PARTS; part++)
        fit->skid[part] = CHOOSE(fit->is_skid_free > 0, next[part], fit->skid[part]);
}

/* Factors on each node's caution. Blaming a cause costs that times log(1 + rate). */
struct caution {
    float of_last_resorts, of_others;
};

static void update_rates(struct fit *fit, struct caution caution, float momentum)
{
    const struct fit_work *work = fit->work;
    for (guint i = 0; i < work->suspects->len; i++) {
        struct suspect suspect = g_array_index(work->suspects, struct suspect, i);
        lanes *rate = &fit->rates[suspect.node];
        lanes stepped = work->yields[suspect.node] * *rate + tiny;
        float cost = suspect.caution *
                     (suspect.is_last_resort ? caution.of_last_resorts : caution.of_others);
        stepped /= 1 + cost / (1 + *rate);
        advance(rate, &stepped, &work->previous_rates[i], momentum);
    }
}

VECTORISED static void run(struct fit *fit, int rounds, struct caution caution)
{
    const int plain_rounds = 4;
    const float most_momentum = 0.92F;
    for (; rounds > 0; rounds--) {
        float sped = fmaxf((float)(fit->work->round++ - plain_rounds), 0);
        float momentum = MIN(sped / (sped + 3), most_momentum);
        fit_count(fit);
        update_rates(fit, caution, momentum);
        for (guint i = 0; i < fit->work->forks->len; i++)
            update_fork(fit, g_array_index(fit->work->forks, struct fork, i), momentum);
        update_skid(fit, momentum);
    }
}

void fit_run(struct fit *fit, int rounds)
{
    build_circuit(fit);
    run(fit, rounds, (struct caution){0, 0});
}

/* Where two causes can stand in for each other, the proper caution would take thousands of rounds
 * to drop one. A spell of far more does it, for the unlikely ones; one that is needed grows back.
 */
void fit_run_sparsely(struct fit *fit, int rounds)
{
    const double spell_caution_per_sample = 0.003;
    double samples = 0;
    for (uint32_t node = 0; node < fit->work->seen; node++)
        samples += fit->samples[node][0];
    build_circuit(fit);
    run(fit, rounds / 4, (struct caution){0, 0});
    run(fit, rounds / 4, (struct caution){MAX((float)(samples * spell_caution_per_sample), 1), 1});
    run(fit, rounds / 2, (struct caution){1, 1});
}

void fit_attribute(struct fit *fit, const lanes *samples, lanes *caused)
{
    predict(fit);
    compare(fit, samples);
    explain(fit);
    for (uint32_t node = 0; node < fit->graph->nodes.count; node++)
        caused[node] = fit->work->yields[node] * fit->rates[node];
}
