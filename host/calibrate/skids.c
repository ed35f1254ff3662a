#include "host/calibrate/skids.h"

#include "host/blame/readers.h"
#include "host/profile/profile.h"
#include "host/profile/spots.h"

enum { PERIOD = 1009, STEPS = 1 << 21, FEWEST_SAMPLES = 100, BEYOND = SKID_PARTS };

static const double MOST_BEYOND = 0.1;

static const enum site_kind kinds[LONE_COUNT] = {SITE_LOAD, SITE_GATHER, SITE_PREFETCH};

/* The function's other loads come before its loop. */
static uint32_t find_cause(const struct code *code, enum site_kind kind)
{
    uint32_t index = code->count - 1;
    while (index && (code->insns[index].kind != kind || code->insns[index].access & ACCESS_STACK))
        index--;
    return code->insns[index].site;
}

/* The part of a skid that a sample on each instruction belongs to. A lone gather touches one line,
 * so the shortest way is the one taken. Free with g_free. */
static uint8_t *parts_of(const struct code *code, uint32_t cause)
{
    uint8_t *parts = memset(g_malloc(code->count), BEYOND, code->count);
    parts[cause] = 0;
    for (int distance = 0; distance < SKID_REACH; distance++) {
        for (uint32_t index = 0; index < code->count; index++) {
            struct index_list next = code_successors(code, index);
            for (uint32_t i = 0; parts[index] == distance && i < next.count; i++)
                parts[index_at(next, i)] = MIN(parts[index_at(next, i)], distance + 1);
        }
    }
    struct readers readers = readers_of(code, cause);
    if (readers.count && readers.list[0].index + 1 < code->count) {
        parts[readers.list[0].index] = SKID_AT_READER;
        parts[readers.list[0].index + 1] = SKID_PAST_READER;
    }
    return parts;
}

static void tally_samples(const struct profile *profile, enum lone lone, uint64_t *samples)
{
    g_autofree char *function = g_strconcat("loop_lone_", lone_names[lone], NULL);
    g_autofree uint8_t *parts = NULL;
    struct spots spots;
    spots_init(&spots);
    for (uint32_t i = 0; i < profile->locations.count; i++) {
        uint32_t number = spots_add_location(&spots, profile->capture, profile->locations.keys[i]);
        const struct spot *spot = spots_get(&spots, number);
        if (!spot->code || g_strcmp0(spot_function_name(spot), function) != 0)
            continue;
        parts = parts ?: parts_of(spot->code, find_cause(spot->code, kinds[lone]));
        const struct location_tally *tally = numbering_value(&profile->locations, i);
        samples[parts[spot->index]] += tally->whole.samples;
    }
    spots_clear(&spots);
}

static struct skid_check read_skid(const struct profile *profile, enum lone lone, struct skid *skid)
{
    if (profile->event->precision != PRECISION_SKID)
        return (struct skid_check){.lack = "not needed: the samples are precise"};
    uint64_t samples[BEYOND + 1] = {0}, all = 0;
    tally_samples(profile, lone, samples);
    for (int part = 0; part <= BEYOND; part++)
        all += samples[part];
    if (all < FEWEST_SAMPLES)
        return (struct skid_check){all, .lack = "too few samples"};
    struct skid_check check = {all, (double)samples[BEYOND] / (double)all};
    if (check.beyond_share > MOST_BEYOND)
        return (struct skid_check){all, check.beyond_share, "too far off to follow"};
    for (int part = 0; part < SKID_PARTS; part++)
        skid->weights[part] = (float)samples[part] / (float)(all - samples[BEYOND]);
    return check;
}

bool skids_measure(const struct rig *rig, struct calibration *calibration,
                   struct skid_check checks[LONE_COUNT], GError **error)
{
    for (enum lone lone = 0; lone < LONE_COUNT; lone++) {
        g_autofree char *loop = g_strconcat("lone-", lone_names[lone], NULL);
        g_autofree char *word = rig_word(rig, loop, LEVEL_MEMORY, 0);
        g_autofree char *arguments = g_strdup_printf("%s --steps %d", word, STEPS);
        g_autoptr(GError) failure = NULL;
        AUTO(capture) *capture =
            rig_sample(rig, arguments, calibration->fill_event, PERIOD, &failure);
        if (!capture && failure->domain != RIG_UNAVAILABLE) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        AUTO(profile) *profile =
            capture ? profile_load(capture, &(struct query){0}, &failure) : NULL;
        if (profile)
            checks[lone] = read_skid(profile, lone, &calibration->skids[lone]);
        else
            g_snprintf(checks[lone].lack, sizeof checks[lone].lack, "not sampled: %s",
                       failure->message);
    }
    return true;
}
