#include "host/analysis/site_balance.h"

#include <math.h>

#include "host/analysis/balance.h"

struct sums {
    double team, busiest;
};

/* The breakdown by thread is dear, so it is made only now, in a second pass over the samples. The
 * same query numbers the locations in the same way. */
static void sum_by_function(const struct profile *profile, const struct blame *blame,
                            const struct team *team, struct numbering *sums)
{
    struct query query = profile->query;
    query.breakdown = BREAKDOWN_LOCATION;
    AUTO(profile) *by_thread = profile_load(profile->capture, &query, NULL);
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < team->members->len; i++)
        g_hash_table_add(members, GINT_TO_POINTER(g_array_index(team->members, struct load, i).id));

    for (uint32_t i = 0; by_thread && i < by_thread->cells.count; i++) {
        int32_t tid = (int32_t)(by_thread->cells.keys[i] >> 32);
        uint32_t location = (uint32_t)by_thread->cells.keys[i];
        if (!g_hash_table_contains(members, GINT_TO_POINTER(tid)))
            continue;
        double events = (double)*(uint64_t *)numbering_value(&by_thread->cells, i);
        const struct spot *spot = spots_get(&blame->spots, blame->landings[location]);
        struct sums *sum = numbering_at(sums, (uintptr_t)spot->function);
        sum->team += events;
        sum->busiest += tid == team->busiest.id ? events : 0;
    }
}

double *site_balance_find(const struct profile *profile, const struct blame *blame,
                          const struct costs *sites)
{
    const double fair_part = 0.25; /* of what the busiest thread has above the mean */
    AUTO(team) *team = team_find(profile);
    double ratio = balance_imbalance(profile, team);
    double excess = (double)team->busiest.working.events * (1 - 1 / ratio);
    struct numbering sums;
    numbering_init(&sums, sizeof(struct sums));
    if (!isnan(ratio))
        sum_by_function(profile, blame, team, &sums);

    double *ratios = g_new(double, sites->rows->len + 1);
    for (guint row = 0; row < sites->rows->len; row++) {
        const struct sums *sum =
            numbering_at(&sums, (uintptr_t)costs_row(sites, row)->spot.function);
        double mean = sum->team / MAX(team->members->len, 1);
        ratios[row] = sum->busiest - mean >= fair_part * excess ? sum->busiest / mean : NAN;
    }
    numbering_clear(&sums);
    return ratios;
}
