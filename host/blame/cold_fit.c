#include "host/blame/cold_fit.h"

#include "host/blame/batches.h"
#include "host/blame/trace.h"

enum { ROUNDS = 30 };

static float *guessed_chances(const GArray *edges)
{
    float *chances = g_new(float, edges->len + 1);
    for (guint i = 0; i < edges->len; i++)
        chances[i] = g_array_index(edges, struct edge, i).chance;
    return chances;
}

static struct verdict *trace_by_guesses(const struct graph *graph, const void *skid)
{
    g_autofree float *rates = g_new(float, graph->nodes.count);
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        rates[node] = graph_node(graph, node)->suspicion;
    g_autofree float *steps = guessed_chances(graph->steps);
    g_autofree float *stalls = guessed_chances(graph->stalls);
    g_autofree float *least_sums = g_new0(float, graph->landing_count);
    return trace_landings(
        graph, &(struct weights){*(const struct skid *)skid, rates, steps, stalls, least_sums});
}

/* A share is its cause's rate times this chance, as a part of all its landing's. */
struct path {
    uint32_t cause;
    float chance;
};

struct estimate {
    const uint32_t *first_path; /* for each landing, and one past the last */
    struct path *paths;
    struct numbering causes; /* float: the rate, by instruction */
};

/* A landing with no cause has that one share, which any rate leaves whole. */
static struct estimate estimate_from(const struct verdict *verdict)
{
    struct estimate estimate = {verdict->first_share, g_new(struct path, verdict->shares->len)};
    numbering_init(&estimate.causes, sizeof(float));
    numbering_reserve(&estimate.causes, verdict->shares->len / 4);
    for (guint k = 0; k < verdict->shares->len; k++) {
        const struct cause_share *share = &g_array_index(verdict->shares, struct cause_share, k);
        uint32_t cause = numbering_add(&estimate.causes,
                                       share->cause.code ? (uintptr_t)point_insn(share->cause) : 0);
        ((float *)estimate.causes.values)[cause] = share->rate;
        estimate.paths[k] = (struct path){cause, share->fraction / share->rate};
    }
    return estimate;
}

static float expected_at(const struct estimate *estimate, uint32_t landing)
{
    const float *rates = estimate->causes.values;
    float sum = 0;
    for (uint32_t k = estimate->first_path[landing]; k < estimate->first_path[landing + 1]; k++)
        sum += estimate->paths[k].chance * rates[estimate->paths[k].cause];
    return sum;
}

/* A round of expectation maximisation: each cause's rate becomes the samples that it accounts for.
 */
static void reweigh(struct estimate *estimate, const struct landing *landings, uint32_t count,
                    float *growths)
{
    const float tiny = 1e-15F; /* keeps products clear of denormal numbers, which are slow */
    float *rates = estimate->causes.values;
    for (uint32_t i = 0; i < count; i++) {
        float surplus = (float)landings[i].samples / expected_at(estimate, i);
        for (uint32_t k = estimate->first_path[i]; k < estimate->first_path[i + 1]; k++)
            growths[estimate->paths[k].cause] += estimate->paths[k].chance * surplus;
    }
    for (uint32_t cause = 0; cause < estimate->causes.count; cause++) {
        rates[cause] = rates[cause] * growths[cause] + tiny;
        growths[cause] = 0;
    }
}

static void set_shares(struct verdict *verdict, const struct estimate *estimate, uint32_t count)
{
    struct cause_share *shares = (struct cause_share *)verdict->shares->data;
    const float *rates = estimate->causes.values;
    uint32_t *first_share = g_new0(uint32_t, count + 1), end = 0;
    for (uint32_t i = 0; i < count; i++) {
        float least = expected_at(estimate, i) * (float)LEAST_FRACTION, kept = 0;
        for (uint32_t k = estimate->first_path[i]; k < estimate->first_path[i + 1]; k++) {
            float weight = estimate->paths[k].chance * rates[estimate->paths[k].cause];
            if (weight < least)
                continue;
            shares[end++] = (struct cause_share){shares[k].cause, weight};
            kept += weight;
        }
        for (uint32_t k = first_share[i]; k < end; k++)
            shares[k].fraction /= kept;
        first_share[i + 1] = end;
    }
    g_array_set_size(verdict->shares, end);
    g_free(verdict->first_share);
    verdict->first_share = first_share;
}

struct verdict *cold_fit(const struct transfers *transfers, const struct landing *landings,
                         uint32_t count, const struct graph_plan *plan, const struct skid *skid)
{
    struct verdict *verdict =
        batches_trace(transfers, landings, count, plan, trace_by_guesses, skid);
    struct estimate estimate = estimate_from(verdict);
    g_autofree float *growths = g_new0(float, estimate.causes.count);
    for (int round = 0; round < ROUNDS; round++)
        reweigh(&estimate, landings, count, growths);
    set_shares(verdict, &estimate, count);
    g_free(estimate.paths);
    numbering_clear(&estimate.causes);
    return verdict;
}
