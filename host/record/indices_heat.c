#include "host/record/indices_heat.h"

#include "host/base/numbering.h"
#include "host/base/order.h"

enum {
    KEPT_LIMIT = 2048,
    SAMPLES_TO_DECODE = 2,
    DECODING_WAIT_US = 3000, /* enough for a small program, whose run may be short too */
};

/* Of a period's samples: what an instruction needs to be decoded, and a site to be read. */
static const double decoding_share = 0.002, hot_share = 0.005;
static const double notable_share = 0.02;

struct kept {
    uint64_t location;
    struct sighting sighting;
};

/* A sampled instruction. */
struct place {
    double samples; /* that no site has been given yet */
    bool was_asked;
    uint8_t site_count;
    uint32_t sites[FINDER_SKID];
};

struct heat {
    struct finder *finder;
    GRand *random;
    struct numbering places;
    struct numbering site_numbers;
    GPtrArray *sites;

    /* A fair choice of the period's samples, so that a period costs the same at any rate. */
    struct kept kept[KEPT_LIMIT];
    uint64_t seen;
    uint64_t total; /* of the periods before */
};

struct heat *heat_new(struct finder *finder, GRand *random)
{
    struct heat *heat = g_new0(struct heat, 1);
    heat->finder = finder;
    heat->random = random;
    numbering_init(&heat->places, sizeof(struct place));
    numbering_init(&heat->site_numbers, 1);
    heat->sites = g_ptr_array_new_with_free_func(g_free);
    return heat;
}

void heat_free(struct heat *heat)
{
    if (!heat)
        return;
    numbering_clear(&heat->places);
    numbering_clear(&heat->site_numbers);
    g_ptr_array_unref(heat->sites);
    g_free(heat);
}

void heat_sample(struct heat *heat, const struct raw_sample *sample, uint64_t location)
{
    uint64_t seen = heat->seen++;
    uint64_t at = seen < KEPT_LIMIT ? seen : g_rand_int(heat->random) * (seen + 1) >> 32;
    if (at < KEPT_LIMIT)
        heat->kept[at] =
            (struct kept){location, {sample->address, sample->pid, sample->tid, sample->cpu}};
}

static void take_finding(struct heat *heat, const struct finding *finding)
{
    struct place *place = numbering_at(&heat->places, finding->location);
    for (unsigned i = 0; i < finding->count; i++) {
        uint32_t number = numbering_add(&heat->site_numbers, finding->sites[i].location);
        if (number == heat->sites->len)
            g_ptr_array_add(heat->sites, g_memdup2(&(struct hot_site){finding->sites[i]},
                                                   sizeof(struct hot_site)));
        place->sites[place->site_count++] = number;
    }
}

static void decode_hot_places(struct heat *heat, unsigned count, double weight)
{
    double needed = MAX(SAMPLES_TO_DECODE, decoding_share * (double)heat->seen);
    for (const struct kept *kept = heat->kept; kept < heat->kept + count; kept++) {
        struct place *place = numbering_at(&heat->places, kept->location);
        place->samples += weight;
        if (!place->was_asked && place->samples >= needed)
            place->was_asked = finder_ask(heat->finder, kept->location);
    }
    int64_t deadline_us = g_get_monotonic_time() + DECODING_WAIT_US;
    for (struct finding *finding; (finding = finder_take(heat->finder, deadline_us));) {
        take_finding(heat, finding);
        g_free(finding);
    }
}

static void see(struct heat *heat, struct hot_site *site, const struct kept *kept)
{
    site->pace.heat++;
    struct sighting sighting = kept->sighting;
    sighting.address += site->found.location - kept->location;
    for (int i = 0; i < PACE_BURST_LIMIT; i++)
        if (g_rand_double(heat->random) * site->pace.heat < 1)
            site->sightings[i] = sighting;
}

static int compare_heat(const void *left, const void *right)
{
    return ORDER((*(struct hot_site *const *)right)->pace.heat,
                 (*(struct hot_site *const *)left)->pace.heat);
}

unsigned heat_close_period(struct heat *heat, struct hot_site *hottest[PACE_SITE_LIMIT])
{
    unsigned count = MIN(heat->seen, KEPT_LIMIT);
    decode_hot_places(heat, count, (double)heat->seen / MAX(count, 1));
    heat->total += heat->seen;
    heat->seen = 0;

    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (guint i = 0; i < heat->sites->len; i++)
        ((struct hot_site *)heat->sites->pdata[i])->pace.heat = 0;
    for (const struct kept *kept = heat->kept; kept < heat->kept + count; kept++) {
        struct place *place = numbering_at(&heat->places, kept->location);
        for (unsigned i = 0; i < place->site_count; i++) {
            struct hot_site *site = heat->sites->pdata[place->sites[i]];
            if (site->pace.heat == 0)
                g_ptr_array_add(seen, site);
            site->samples += place->samples;
            see(heat, site, kept);
        }
        if (place->site_count)
            place->samples = 0;
    }

    g_ptr_array_sort(seen, compare_heat);
    unsigned found = 0;
    for (; found < MIN(seen->len, PACE_SITE_LIMIT); found++) {
        hottest[found] = seen->pdata[found];
        if (hottest[found]->pace.heat < hot_share * count)
            break;
    }
    return found;
}

bool heat_matters(const struct heat *heat, const struct hot_site *site)
{
    return site->samples >= notable_share * (double)heat->total;
}

const GPtrArray *heat_sites(const struct heat *heat)
{
    return heat->sites;
}
