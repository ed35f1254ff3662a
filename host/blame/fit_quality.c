/* How well a fit explains the samples, and how much it needed to do so. */
#include <math.h>

#include "host/blame/fit_work.h"

static struct fit_quality misfit_of(const struct fit *fit, int lane)
{
    struct fit_quality quality = {.misfit = -fit->work->expected[NODE_ELSEWHERE][lane]};
    for (guint i = 0; i < fit->work->suspects->len; i++)
        quality.misfit +=
            fit->rates[g_array_index(fit->work->suspects, struct suspect, i).node][lane];
    for (uint32_t node = FIRST_INSN_NODE; node < fit->work->seen; node++) {
        double seen = fit->samples[node][lane], expected = fit->work->expected[node][lane];
        if (seen > expected * FIT_STRAY_RATIO)
            quality.strays += seen * logf(FIT_STRAY_RATIO);
        else if (seen > 0)
            quality.misfit += seen * log(seen / expected) - seen;
    }
    return quality;
}

/* A value that n samples pin down costs about half the log of n. Of a set that adds up to 1, the
 * largest is not free. */
static double freedom_of_set(const lanes *counts, guint count, int lane)
{
    double cost = 0, largest = 0;
    for (guint i = 0; i < count; i++) {
        double own = 0.5 * log1pf(counts[i][lane]);
        cost += own;
        largest = fmax(largest, own);
    }
    return cost - largest;
}

static double freedom_of_forks(const struct fit_work *work, int lane)
{
    const double surprise_of_one_way = 2.5; /* some branches really always go one way */
    double cost = 0;
    for (guint number = 0; number < work->forks->len; number++) {
        struct fork fork = g_array_index(work->forks, struct fork, number);
        cost += freedom_of_set(work->counts + fork.first_factor, fork.count, lane);
        double against_guess = 0;
        for (uint32_t i = 0; i < fork.count; i++)
            against_guess +=
                fork.edges[i].certainty * fork.edges[i].chance *
                logf(fork.edges[i].chance / work->factors[fork.first_factor + i][lane]);
        cost += fmin(against_guess, surprise_of_one_way * fork.edges[0].certainty);
    }
    return cost;
}

/* Causes that stand in for each other are one value: there cannot be more than there are landings.
 */
static double freedom_of_rates(const struct fit *fit, int lane)
{
    const float surprise_of_cached_cause = 2;
    double of_causes = 0, of_landings = 0, surprise = 0;
    for (guint i = 0; i < fit->work->suspects->len; i++) {
        uint32_t node = g_array_index(fit->work->suspects, struct suspect, i).node;
        const struct node *cause = graph_node(fit->graph, node);
        float rate = fit->rates[node][lane];
        of_causes += cause->caution * log1pf(rate);
        if (cause->is_mostly_cached)
            surprise += surprise_of_cached_cause * fminf(rate, 1);
    }
    for (uint32_t node = FIRST_INSN_NODE; node < fit->work->seen; node++)
        if (fit->samples[node][lane] <= fit->work->expected[node][lane] * FIT_STRAY_RATIO)
            of_landings += 0.5 * log1pf(fit->samples[node][lane]);
    return fmin(of_causes, of_landings) + surprise;
}

void fit_judge(struct fit *fit, struct fit_quality quality[LANES])
{
    struct fit_work *work = fit->work;
    fit_count(fit);
    for (int lane = 0; lane < LANES; lane++) {
        double freedom = freedom_of_forks(work, lane) + freedom_of_rates(fit, lane);
        if (fit->is_skid_free[lane] > 0)
            freedom += freedom_of_set(work->counts + FIRST_SKID_FACTOR, SKID_PARTS, lane);
        quality[lane] = misfit_of(fit, lane);
        quality[lane].freedom = freedom;
    }
}
