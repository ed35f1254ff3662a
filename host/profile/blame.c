#include "host/profile/blame.h"

struct blamer {
    const struct profile *profile;
    struct blame *blame;
    struct numbering landings; /* struct landing, by spot */
    struct numbering files;    /* the number of a spot, by its image */
};

static struct point point_of(const struct spot *spot)
{
    return (struct point){spot->image, spot->code, spot->index};
}

/* `numbers` has the spot of each location. */
static void add_heat(struct heat *heat, const struct profile *profile, const struct spots *spots,
                     const uint32_t *numbers)
{
    for (uint32_t i = 0; i < profile->locations.count; i++) {
        const struct spot *spot = spots_get(spots, numbers[i]);
        const struct location_tally *tally = numbering_value(&profile->locations, i);
        if (spot->code)
            heat_add(heat, point_of(spot), (double)tally->whole.samples);
    }
}

static void add_own_heat(struct heat *heat, const struct blamer *blamer)
{
    add_heat(heat, blamer->profile, &blamer->blame->spots, blamer->blame->landings);
}

GArray *blame_locate(const struct profile *profile)
{
    return spots_locate(profile->capture, profile->locations.keys, profile->locations.count);
}

static void add_other_heat(struct heat *heat, const struct profile *other)
{
    struct spots spots;
    spots_init(&spots);
    g_autoptr(GArray) located = blame_locate(other);
    g_autofree uint32_t *numbers = spots_add_located(&spots, located);
    add_heat(heat, other, &spots, numbers);
    spots_clear(&spots);
}

const struct run_event *blame_heat_event(const struct profile *profile)
{
    const struct run *run = profile->capture->run;
    if (profile->event->cause == CAUSE_ANY)
        return profile->event;
    for (uint32_t i = 0; i < run->event_count; i++) {
        const struct run_event *event = &run->events[i];
        if (event->cause == CAUSE_ANY && event->source != SOURCE_SOFTWARE && event->sampled &&
            profile->capture->events[i].samples)
            return event;
    }
    return NULL;
}

static bool find_heat(struct heat *heat, const struct blamer *blamer)
{
    const struct profile *profile = blamer->profile;
    const struct run_event *event = blame_heat_event(profile);
    if (event == profile->event) {
        add_own_heat(heat, blamer);
        return true;
    }
    AUTO(profile) *loaded =
        event && !profile->heat
            ? profile_load(profile->capture, &(struct query){.event = event->name}, NULL)
            : NULL;
    if (profile->heat || loaded)
        add_other_heat(heat, profile->heat ?: loaded);
    return profile->heat || loaded;
}

/* Samples of unequal weight count by their weight. */
static void find_landings(struct blamer *blamer, GArray *located)
{
    const struct profile *profile = blamer->profile;
    struct blame *blame = blamer->blame;
    struct tally whole = {0};
    for (uint32_t i = 0; i < profile->locations.count; i++)
        tally_add(&whole,
                  ((struct location_tally *)numbering_value(&profile->locations, i))->whole);
    blame->events_per_sample = (double)MAX(whole.events, 1) / (double)MAX(whole.samples, 1);

    blame->landings = spots_add_located(&blame->spots, located);
    for (guint at = 0; at < located->len; at++) {
        uint32_t i = g_array_index(located, struct located_spot, at).index;
        const struct spot *spot = spots_get(&blame->spots, blame->landings[i]);
        const struct location_tally *tally = numbering_value(&profile->locations, i);
        if (!spot->code)
            continue;
        struct landing *landing = numbering_at(&blamer->landings, blame->landings[i]);
        landing->point = point_of(spot);
        landing->samples += (double)tally->whole.events / blame->events_per_sample;
        landing->kept_samples += (double)tally->kept.events / blame->events_per_sample;
        *(uint32_t *)numbering_at(&blamer->files, (uintptr_t)spot->image) = blame->landings[i];
    }
}

static enum blame_method method_for(const struct run_event *event)
{
    if (event->precision == PRECISION_EXACT || event->cause == CAUSE_CODE)
        return BLAME_NONE;

    /* Where any instruction can be the cause, no fit can tell a skid from the rates. */
    return event->cause == CAUSE_ANY || event->precision == PRECISION_NEXT ? BLAME_STEPPED
                                                                           : BLAME_FITTED;
}

static bool steps_by_known_skid(const struct profile *profile)
{
    return profile->known_skid && profile->event->precision != PRECISION_NEXT;
}

bool blame_is_local(const struct profile *profile)
{
    enum blame_method method = method_for(profile->event);
    return method == BLAME_NONE || (method == BLAME_STEPPED && !steps_by_known_skid(profile));
}

static struct verdict *judge(const struct blamer *blamer)
{
    const struct profile *profile = blamer->profile;
    struct heat heat;
    heat_init(&heat);
    struct evidence evidence = {blamer->landings.values, blamer->landings.count,
                                profile->event->cause, profile->known_skid,
                                find_heat(&heat, blamer) ? &heat : NULL};
    struct verdict *verdict;
    if (blamer->blame->method == BLAME_FITTED) {
        verdict = verdict_by_fitting(&evidence);
        blamer->blame->is_skid_fitted = !evidence.skid;
    } else {
        struct skid next = skid_between(1, 1);
        if (!steps_by_known_skid(profile))
            evidence.skid = &next;
        if (!evidence.heat)
            add_own_heat(&heat, blamer);
        evidence.heat = &heat;
        verdict = verdict_by_stepping(&evidence);
    }
    heat_clear(&heat);
    return verdict;
}

static uint32_t add_cause(struct blamer *blamer, struct point cause)
{
    uint32_t neighbour = *(uint32_t *)numbering_at(&blamer->files, (uintptr_t)cause.image);
    return spots_add_insn(&blamer->blame->spots, neighbour, cause.code, cause.index);
}

static void add_shares(struct blamer *blamer, uint32_t spot)
{
    struct blame *blame = blamer->blame;
    const struct verdict *verdict = blame->verdict;
    uint32_t landing = numbering_find(&blamer->landings, spot);
    if (!verdict || landing == NUMBERING_NONE) {
        g_array_append_val(blame->shares, ((struct share){spot, 1}));
        return;
    }
    for (uint32_t i = verdict->first_share[landing]; i < verdict->first_share[landing + 1]; i++) {
        struct cause_share found = g_array_index(verdict->shares, struct cause_share, i);
        struct share share = {found.cause.code ? add_cause(blamer, found.cause)
                                               : spots_add_unresolved(&blame->spots, spot),
                              found.fraction};
        g_array_append_val(blame->shares, share);
        blame->has_causes |= found.cause.code != NULL;
    }
}

struct blame *blame_fit(const struct profile *profile)
{
    g_autoptr(GArray) located = blame_locate(profile);
    return blame_fit_located(profile, located);
}

struct blame *blame_fit_located(const struct profile *profile, GArray *located)
{
    uint32_t count = profile->locations.count;
    struct blame *blame = g_new(struct blame, 1);
    *blame = (struct blame){.method = method_for(profile->event),
                            .shares = g_array_new(false, false, sizeof(struct share)),
                            .first_share = g_new0(uint32_t, count + 1)};
    spots_init(&blame->spots);
    struct blamer blamer = {.profile = profile, .blame = blame};
    numbering_init(&blamer.files, sizeof(uint32_t));
    numbering_init(&blamer.landings, sizeof(struct landing));
    find_landings(&blamer, located);
    if (!blamer.landings.count)
        blame->method = BLAME_NONE;
    if (blame->method != BLAME_NONE)
        blame->verdict = judge(&blamer);

    if (blame->verdict)
        numbering_reserve(&blame->spots.all,
                          blame->spots.all.count + blame->verdict->shares->len / 2);
    for (uint32_t i = 0; i < count; i++) {
        add_shares(&blamer, blame->landings[i]);
        blame->first_share[i + 1] = blame->shares->len;
    }
    if (blame->verdict)
        g_free(g_array_steal(blame->verdict->shares, NULL));
    GArray *doubts = blame->verdict ? blame->verdict->doubts : NULL;
    blame->doubted_spots = g_new(uint32_t, doubts ? doubts->len : 0);
    for (guint i = 0; doubts && i < doubts->len; i++)
        blame->doubted_spots[i] = add_cause(&blamer, g_array_index(doubts, struct doubt, i).cause);
    numbering_clear(&blamer.landings);
    numbering_clear(&blamer.files);
    return blame;
}

void blame_free(struct blame *blame)
{
    if (!blame)
        return;
    spots_clear(&blame->spots);
    verdict_free(blame->verdict);
    g_free(blame->landings);
    g_free(blame->first_share);
    g_free(blame->doubted_spots);
    g_array_unref(blame->shares);
    g_free(blame);
}
