#include "host/blame/hot_fit.h"

#include <math.h>

#include "host/base/parallel.h"
#include "host/blame/trace.h"

enum { FIT_ROUNDS = 240, DRAW_ROUNDS = 80, DRAW_SEED = 1 };
enum { BEST = DRAWS / LANES, FITS };

struct fitter {
    const struct graph *graph;
    const struct landing *landings;
    uint32_t count;
    const struct skid_ranking *ranking;

    /* Those of the draws, then that of the best skid and its rivals */
    struct fit *fits[FITS];
    lanes *kept[FITS];
};

static float *first_lane(const lanes *values, size_t count)
{
    float *lane = g_new(float, count + 1);
    for (size_t i = 0; i < count; i++)
        lane[i] = values[i][0];
    return lane;
}

static struct verdict *trace_first_lane(const struct fit *fit)
{
    const struct graph *graph = fit->graph;
    g_autofree float *rates = first_lane(fit->rates, graph->nodes.count);
    g_autofree float *steps = first_lane(fit->steps, graph->steps->len);
    g_autofree float *stalls = first_lane(fit->stalls, graph->stalls->len);
    g_autofree float *least_sums = first_lane(fit->samples + FIRST_INSN_NODE, graph->landing_count);
    for (uint32_t i = 0; i < graph->landing_count; i++)
        least_sums[i] /= FIT_STRAY_RATIO;
    struct weights weights = {fit_skid(fit, 0), rates, steps, stalls, least_sums};
    return trace_landings(graph, &weights);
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
    return 0.001F - logf(((float)g_rand_int(random) + 1) / 0x1p32F);
}

/* Each lane gets samples of its own, and a start of its own: where the samples cannot choose
 * between causes, the start does, so the lanes spread over all the answers. */
static void randomise(const struct fitter *fitter, GRand *random, struct fit *fit, lanes *kept)
{
    for (int lane = 0; lane < LANES; lane++) {
        fit_set_skid(fit, lane, &fitter->ranking->skids[0]);
        fit->is_skid_free[lane] = fitter->ranking->is_best_free;
        for (uint32_t i = 0; i < fitter->count; i++) {
            const struct landing *landing = &fitter->landings[i];
            float dispersion = fitter->ranking->dispersion;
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

/* Puts each cause's part of `kept`, scaled to the landings, from `first` on in its doubt. */
static void note_doubts(const struct fitter *fitter, struct fit *fit, const lanes *kept,
                        GArray *doubts, size_t first)
{
    const struct graph *graph = fit->graph;
    lanes sum = (lanes){0} + G_MINFLOAT;
    double real_sum = 0;
    for (uint32_t i = 0; i < fitter->count; i++) {
        sum += kept[FIRST_INSN_NODE + i];
        real_sum += fitter->landings[i].kept_samples;
    }
    g_autofree lanes *caused = g_new(lanes, graph->nodes.count);
    fit_attribute(fit, kept, caused);
    for (uint32_t node = FIRST_INSN_NODE, cause = 0; node < graph->nodes.count; node++) {
        if (graph_node(graph, node)->suspicion == 0)
            continue;
        if (cause == doubts->len)
            g_array_append_val(doubts, ((struct doubt){.cause = graph_node(graph, node)->point}));
        lanes samples = caused[node] / sum * (float)real_sum;
        memcpy(g_array_index(doubts, struct doubt, cause++).samples + first, &samples,
               sizeof samples);
    }
}

static void set_best_and_rivals(const struct fitter *fitter, struct fit *fit, lanes *kept)
{
    for (int lane = 0; lane < LANES; lane++)
        fit_set_skid(fit, lane, &fitter->ranking->skids[lane % fitter->ranking->count]);
    for (uint32_t i = 0; i < fitter->count; i++)
        kept[FIRST_INSN_NODE + i] += (float)fitter->landings[i].kept_samples;
}

/* The longest first. */
static void run_fit(size_t index, void *context)
{
    struct fitter *fitter = context;
    size_t number = (BEST + index) % FITS;
    struct fit *fit = fitter->fits[number] = skid_search_start(
        fitter->graph, fitter->landings, fitter->count, 1 / fitter->ranking->dispersion);
    lanes *kept = fitter->kept[number] = g_new0(lanes, FIRST_INSN_NODE + fitter->count);
    if (number == BEST) {
        set_best_and_rivals(fitter, fit, kept);
        fit_run_sparsely(fit, FIT_ROUNDS);
    } else {
        g_autoptr(GRand) random = g_rand_new_with_seed(DRAW_SEED + number);
        randomise(fitter, random, fit, kept);
        fit_run(fit, DRAW_ROUNDS);
    }
}

struct verdict *hot_fit(const struct graph *graph, const struct landing *landings, uint32_t count,
                        const struct skid_ranking *ranking)
{
    struct fitter fitter = {graph, landings, count, ranking};
    parallel_for(FITS, run_fit, &fitter);

    struct verdict *verdict = trace_first_lane(fitter.fits[BEST]);
    verdict->rival_count = ranking->count;
    for (int i = 0; i < FITS; i++) {
        note_doubts(&fitter, fitter.fits[i], fitter.kept[i], verdict->doubts, i * LANES);
        fit_free(fitter.fits[i]);
        g_free(fitter.kept[i]);
    }
    return verdict;
}
