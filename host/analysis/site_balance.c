#include "host/analysis/site_balance.h"

#include <math.h>

#include "host/analysis/balance.h"

struct sums {
    double team, busiest;
};

/* The breakdown by thread is dear, so it is made only now, in a second pass over the samples. The
 * same query numbers the locations in the same way. */
static struct sums *sum_by_site(const struct profile *profile, const struct blame *blame,
                                const struct costs *sites, const struct team *team)
{
    struct query query = profile->query;
    query.breakdown = BREAKDOWN_LOCATION;
    AUTO(profile) *by_thread = profile_load(profile->capture, &query, NULL);
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < team->members->len; i++)
        g_hash_table_add(members, GINT_TO_POINTER(g_array_index(team->members, struct load, i).id));

    struct sums *sums = g_new0(struct sums, sites->rows->len + 1);
    for (uint32_t i = 0; i < by_thread->cells.count; i++) {
        int32_t tid = (int32_t)(by_thread->cells.keys[i] >> 32);
        uint32_t location = (uint32_t)by_thread->cells.keys[i];
        if (!g_hash_table_contains(members, GINT_TO_POINTER(tid)))
            continue;
        double events = (double)*(uint64_t *)numbering_value(&by_thread->cells, i);
        for (uint32_t k = blame->first_share[location]; k < blame->first_share[location + 1]; k++) {
            const struct share *share = blame_share(blame, k);
            struct sums *sum = &sums[MIN(sites->row_of[share->spot], sites->rows->len)];
            sum->team += events * share->fraction;
            sum->busiest += tid == team->busiest.id ? events * share->fraction : 0;
        }
    }
    return sums;
}

double *site_balance_find(const struct profile *profile, const struct blame *blame,
                          const struct costs *sites)
{
    const double fair_part = 0.1; /* of what the busiest thread has above the mean */
    AUTO(team) *team = team_find(profile);
    double ratio = balance_imbalance(profile, team);
    double excess = (double)team->busiest.working.events * (1 - 1 / ratio);
    g_autofree struct sums *sums = isnan(ratio) ? NULL : sum_by_site(profile, blame, sites, team);
    double *ratios = g_new(double, sites->rows->len + 1);
    for (guint row = 0; row < sites->rows->len; row++) {
        double mean = sums ? sums[row].team / team->members->len : 0;
        bool has_part = sums && sums[row].busiest - mean >= fair_part * excess;
        ratios[row] = has_part ? sums[row].busiest / mean : NAN;
    }
    return ratios;
}
