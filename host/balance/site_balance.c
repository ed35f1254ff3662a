#include "host/balance/site_balance.h"

#include <math.h>

#include "host/balance/balance.h"
#include "host/profile/profile_scan.h"

struct sums {
    double team, busiest;
};

struct summer {
    const struct team *team;
    GHashTable *members;
    struct sums *sums; /* for each location */
};

static void add_sample(const struct placed_sample *sample, void *context)
{
    struct summer *summer = context;
    bool is_member = g_hash_table_contains(summer->members, GINT_TO_POINTER(sample->tid));
    struct sums *sum = &summer->sums[sample->location];
    sum->team += is_member ? (double)sample->events : 0;
    sum->busiest += sample->tid == summer->team->busiest.id ? (double)sample->events : 0;
}

/* The team is not known until the samples have been read, so this takes a second pass over them. */
static void sum_by_function(const struct profile *profile, const struct blame *blame,
                            const struct team *team, struct numbering *sums)
{
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < team->members->len; i++)
        g_hash_table_add(members, GINT_TO_POINTER(g_array_index(team->members, struct load, i).id));
    g_autofree struct sums *by_location = g_new0(struct sums, profile->locations.count);
    profile_revisit(profile, NULL, add_sample, &(struct summer){team, members, by_location});

    for (uint32_t i = 0; i < profile->locations.count; i++) {
        const struct spot *spot = spots_get(&blame->spots, blame->landings[i]);
        struct sums *sum = numbering_at(sums, (uintptr_t)spot->function);
        sum->team += by_location[i].team;
        sum->busiest += by_location[i].busiest;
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
