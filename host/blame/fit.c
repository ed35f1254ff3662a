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

static lanes *guessed_chances(const GArray *edges)
{
    lanes *chances = new_lanes(edges->len + 1);
    for (guint i = 0; i < edges->len; i++)
        chances[i] = ALL(edges_of(edges)[i].chance);
    return chances;
}

static struct track new_track(size_t count)
{
    return (struct track){new_lanes(count + 1), new_lanes(count + 1)};
}

struct fit *fit_new(const struct graph *graph)
{
    uint32_t nodes = graph->nodes.count;
    struct fit_work *work = g_new0(struct fit_work, 1);
    *work = (struct fit_work){.nodes = nodes,
                              .seen = FIRST_INSN_NODE + graph->landing_count,
                              .horizon = horizon_new(graph),
                              .expected = new_lanes(nodes),
                              .surplus = new_lanes(nodes),
                              .blame = new_lanes(nodes),
                              .scratch = new_lanes(nodes),
                              .rates = new_track(nodes),
                              .steps = new_track(graph->steps->len),
                              .stalls = new_track(graph->stalls->len)};
    for (int part = 0; part < SKID_PARTS; part++)
        work->drift[part] = new_lanes(nodes);

    struct fit *fit = g_new0(struct fit, 1);
    *fit = (struct fit){.samples = new_lanes(nodes),
                        .graph = graph,
                        .rates = work->drift[0],
                        .steps = guessed_chances(graph->steps),
                        .stalls = guessed_chances(graph->stalls),
                        .step_guesses = guessed_chances(graph->steps),
                        .work = work};
    for (guint i = 0; i < graph->steps->len; i++)
        fit->step_guesses[i] *= edges_of(graph->steps)[i].certainty;
    for (uint32_t node = 0; node < nodes; node++)
        fit->rates[node] = ALL(graph_node(graph, node)->suspicion);
    return fit;
}

void fit_free(struct fit *fit)
{
    if (!fit)
        return;
    struct fit_work *work = fit->work;
    for (int part = 0; part < SKID_PARTS; part++)
        g_aligned_free(work->drift[part]);
    lanes *arrays[] = {work->expected,        work->surplus,        work->blame,
                       work->scratch,         work->rates.counts,   work->rates.previous,
                       work->steps.counts,    work->steps.previous, work->stalls.counts,
                       work->stalls.previous, fit->samples,         fit->steps,
                       fit->stalls,           fit->step_guesses};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_aligned_free(arrays[i]);
    horizon_free(work->horizon);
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

/* How many more steps drift can take after a part. */
static int steps_after(const struct fit_work *work, int part)
{
    return (part > SKID_REACH ? SKID_PAST_READER : work->reach) - part;
}

/* Only the nodes that matter after the part. */
static void clear_near(const struct fit_work *work, int part, lanes *values)
{
    const uint32_t *near = work->horizon->nodes;
    for (uint32_t i = 0, count = work->horizon->node_counts[steps_after(work, part)]; i < count;
         i++)
        values[near[i]] = ALL(0);
}

static void push_forward(const GArray *links, const lanes *chances, const lanes *from, lanes *to)
{
    const struct link *link = (const struct link *)links->data;
    for (guint i = 0, count = links->len; i < count; i++)
        to[link[i].to] += chances[link[i].edge] * from[link[i].from];
}

/* Adds to each source what its targets are owed, and to each edge's count what crossed it. */
static void pull_back(const GArray *links, const lanes *chances, const lanes *arrived,
                      const lanes *owed_after, lanes *owed, lanes *counts)
{
    const struct link *link = (const struct link *)links->data;
    for (guint i = 0, count = links->len; i < count; i++) {
        lanes share = chances[link[i].edge] * owed_after[link[i].to];
        owed[link[i].from] += share;
        counts[link[i].edge] += share * arrived[link[i].from];
    }
}

static void predict(struct fit *fit)
{
    struct fit_work *work = fit->work;
    lanes **drift = work->drift;
    memset(work->expected, 0, work->seen * sizeof(lanes));
    for (int part = 0; part < SKID_PARTS; part++) {
        if (!is_used(work, part))
            continue;
        if (part > 0)
            clear_near(work, part, drift[part]);
        if (part == SKID_AT_READER)
            push_forward(work->horizon->stalls, fit->stalls, drift[0], drift[part]);
        else if (part > 0)
            push_forward(work->horizon->steps[steps_after(work, part)], fit->steps, drift[part - 1],
                         drift[part]);
        lanes weight = fit->skid[part];
        for (uint32_t node = 0, seen = work->seen; node < seen; node++)
            work->expected[node] += weight * drift[part][node];
    }
}

static void compare(struct fit *fit, const lanes *samples)
{
    struct fit_work *work = fit->work;
    for (uint32_t node = 0; node < work->seen; node++) {
        lanes least = fit->samples[node] / FIT_STRAY_RATIO + tiny;
        work->surplus[node] = samples[node] / AT_LEAST(work->expected[node], least);
    }
}

/* Sets what each node is owed by the samples that land on it after exactly this part. */
static void owe_part(struct fit *fit, int part, lanes *owed)
{
    struct fit_work *work = fit->work;
    lanes weight = fit->skid[part], landed = ALL(0);
    if (part == 0)
        memset(owed, 0, work->nodes * sizeof(lanes));
    else
        clear_near(work, part, owed);
    for (uint32_t node = 0, seen = work->seen; node < seen; node++) {
        owed[node] = weight * work->surplus[node];
        landed += owed[node] * work->drift[part][node];
    }
    work->skid_counts[part] = landed;
}

/* Walks the surplus back from part `last` to part `first`, and returns where the result is. */
static lanes *owe_parts(struct fit *fit, int first, int last, lanes *owed, lanes *spare)
{
    struct fit_work *work = fit->work;
    owe_part(fit, last, owed);
    for (int part = last - 1; part >= first; part--) {
        owe_part(fit, part, spare);
        pull_back(work->horizon->steps[steps_after(work, part + 1)], fit->steps, work->drift[part],
                  owed, spare, work->steps.counts);
        lanes *done = owed;
        owed = spare;
        spare = done;
    }
    return owed;
}

/* Counts the samples that each cause, edge and part of the skid accounts for. */
static void explain(struct fit *fit)
{
    struct fit_work *work = fit->work;
    const struct graph *graph = fit->graph;
    lanes *caused = work->rates.counts;
    memset(work->steps.counts, 0, graph->steps->len * sizeof(lanes));
    memset(work->stalls.counts, 0, graph->stalls->len * sizeof(lanes));
    memset(caused, 0, work->nodes * sizeof(lanes));
    if (work->has_stalls)
        pull_back(work->horizon->stalls, fit->stalls, fit->rates,
                  owe_parts(fit, SKID_AT_READER, SKID_PAST_READER, work->blame, work->scratch),
                  caused, work->stalls.counts);
    const lanes *owed = owe_parts(fit, 0, work->reach, work->blame, work->scratch);
    for (uint32_t node = 0; node < work->nodes; node++)
        caused[node] = (caused[node] + owed[node]) * fit->rates[node];
}

void fit_count(struct fit *fit)
{
    predict(fit);
    compare(fit, fit->samples);
    fit->work->surplus[NODE_ELSEWHERE] = ALL(1);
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
    for (guint i = 0; i < count; i++)
        values[i] /= sum;
}

static void update_edges(const GArray *edges, lanes *chances, const lanes *guesses,
                         struct track track, float momentum)
{
    const struct edge *edge = edges_of(edges);
    for (guint first = 0, siblings; first < edges->len; first += siblings) {
        if ((siblings = count_siblings(edges, first)) == 1)
            continue;
        for (guint i = first; i < first + siblings; i++)
            track.counts[i] += guesses ? guesses[i] : ALL(edge[i].certainty * edge[i].chance);
        normalise(track.counts + first, siblings);
        for (guint i = first; i < first + siblings; i++)
            advance(&chances[i], &track.counts[i], &track.previous[i], momentum);
        normalise(chances + first, siblings);
    }
}

static void update_skid(struct fit *fit, float momentum)
{
    struct fit_work *work = fit->work;
    lanes next[SKID_PARTS];
    for (int part = 0; part < SKID_PARTS; part++)
        work->skid_counts[part] = is_used(work, part) ? work->skid_counts[part] + tiny : ALL(0);
    normalise(work->skid_counts, SKID_PARTS);
    for (int part = 0; part < SKID_PARTS; part++)
        advance(&next[part], &work->skid_counts[part], &work->previous_skid[part], momentum);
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
    struct track track = fit->work->rates;
    for (uint32_t node = FIRST_INSN_NODE; node < fit->work->nodes; node++) {
        const struct node *cause = graph_node(fit->graph, node);
        if (cause->suspicion == 0)
            continue;
        lanes stepped = track.counts[node] + tiny;
        float cost = cause->caution *
                     (cause->is_last_resort ? caution.of_last_resorts : caution.of_others) *
                     (cause->is_mostly_cached ? 3 : 1);
        stepped /= 1 + cost / (1 + fit->rates[node]);
        advance(&fit->rates[node], &stepped, &track.previous[node], momentum);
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
        update_edges(fit->graph->steps, fit->steps, fit->step_guesses, fit->work->steps, momentum);
        update_edges(fit->graph->stalls, fit->stalls, NULL, fit->work->stalls, momentum);
        update_skid(fit, momentum);
    }
}

void fit_run(struct fit *fit, int rounds)
{
    run(fit, rounds, (struct caution){0, 0});
}

/* Where two causes can stand in for each other, the proper caution would take thousands of rounds
 * to drop one. A spell of far more does it, for the unlikely ones; one that is needed grows back.
 */
void fit_run_sparsely(struct fit *fit, int rounds)
{
    const double spell_caution_per_sample = 0.003;
    double samples = 0;
    for (uint32_t node = 0; node < fit->work->nodes; node++)
        samples += fit->samples[node][0];
    run(fit, rounds / 4, (struct caution){0, 0});
    run(fit, rounds / 4, (struct caution){MAX((float)(samples * spell_caution_per_sample), 1), 1});
    run(fit, rounds / 2, (struct caution){1, 1});
}

void fit_attribute(struct fit *fit, const lanes *samples, lanes *caused)
{
    predict(fit);
    compare(fit, samples);
    explain(fit);
    memcpy(caused, fit->work->rates.counts, fit->work->nodes * sizeof(lanes));
}
