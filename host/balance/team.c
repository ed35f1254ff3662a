#include "host/balance/team.h"

#include "host/balance/serial.h"
#include "host/capture/merge.h"

/* MPI's progress threads, ICC's monitor and the like. */
enum { MOST_HELPERS = 2 };

struct stretch {
    uint64_t first, last; /* ticks */
};

struct finder {
    const struct profile *profile;
    struct team *team;
    int32_t pid;
    GArray *threads;      /* struct load: all of the process's */
    struct stretch phase; /* when the busiest thread had company */
    uint64_t last_birth;  /* in that phase, of a thread that worked */
};

static int32_t process_of(const struct profile *profile, int64_t tid)
{
    const struct capture_thread *known = capture_thread(profile->capture, (int32_t)tid);
    return known ? known->pid : NO_ID;
}

static int32_t busiest_process(const struct profile *profile, const GArray *threads)
{
    struct numbering events;
    numbering_init(&events, sizeof(uint64_t));
    int32_t busiest = NO_ID;
    uint64_t most = 0;
    for (guint i = 0; i < threads->len; i++) {
        const struct load *thread = &g_array_index(threads, struct load, i);
        uint64_t *sum = numbering_at(&events, process_of(profile, thread->id));
        if (merge_thread(profile->capture, thread->id).id != IDLE_TID &&
            (*sum += thread->all.events) > most) {
            most = *sum;
            busiest = process_of(profile, thread->id);
        }
    }
    numbering_clear(&events);
    return busiest;
}

/* Imports do not say when threads ended. */
static bool knows_lives(const struct profile *profile)
{
    return profile->capture->kind == CAPTURE_OWN;
}

static void add_sampled(struct finder *finder, const GArray *sampled)
{
    struct team *team = finder->team;
    for (guint i = 0; i < sampled->len; i++) {
        const struct load *thread = &g_array_index(sampled, struct load, i);
        if (merge_thread(finder->profile->capture, thread->id).id != NO_ID &&
            process_of(finder->profile, thread->id) == finder->pid)
            g_array_append_val(finder->threads, *thread);
    }
    team->serial = serial_work(finder->profile, finder->pid, finder->threads);
    for (guint i = 0; i < finder->threads->len; i++) {
        struct load *thread = &g_array_index(finder->threads, struct load, i);
        tally_add(&team->all, thread->all);
        tally_add(&team->waiting, tally_less(thread->all, thread->working));
        if (thread->id == finder->pid)
            thread->working = tally_less(thread->working, team->serial);
        if (thread->working.events > team->busiest.working.events)
            team->busiest = *thread;
    }
}

static void add_unsampled(struct finder *finder, GArray *sampled)
{
    const struct profile *profile = finder->profile;
    const struct numbering *known = &profile->capture->threads;
    for (uint32_t i = 0; i < known->count; i++) {
        const struct capture_thread *thread = numbering_value(known, i);
        struct load load = {.id = (int32_t)known->keys[i]};
        struct origin own = merge_thread(profile->capture, load.id);
        bool end_may_be_lost =
            merge_member(profile->capture, own.member)->lost_records && !thread->ended_tick;
        if (thread->pid == finder->pid && id_set_has(profile->query.tids, own.id) &&
            !end_may_be_lost && !g_array_binary_search(sampled, &load, loads_compare, NULL))
            g_array_append_val(finder->threads, load);
    }
}

/* The part of `within` in which a thread lived. It ends before it begins if there is none. */
static struct stretch life_of(const struct finder *finder, int64_t tid, struct stretch within)
{
    const struct capture_thread *thread = capture_thread(finder->profile->capture, (int32_t)tid);
    if (!thread || !knows_lives(finder->profile))
        return within;
    return (struct stretch){MAX(thread->born_tick, within.first),
                            MIN(thread->ended_tick ?: UINT64_MAX, within.last)};
}

static bool is_idle(const struct team *team, const struct load *thread)
{
    return loads_is_negligible(thread->working.events, team->busiest.working.events);
}

/* The main thread lives through the serial parts too, so the other workers set its phase. */
static void find_phase(struct finder *finder)
{
    const struct profile *profile = finder->profile;
    uint64_t origin = profile->capture->origin_tick;
    unsigned member = merge_thread(profile->capture, finder->pid).member;
    uint64_t until_ns =
        MIN(profile->bins.until_ns, merge_member(profile->capture, member)->duration_ns);
    struct stretch window = {origin + profile->bins.from_ns / TICK_NS, origin + until_ns / TICK_NS};
    finder->phase = life_of(finder, finder->team->busiest.id, window);
    struct stretch company = {UINT64_MAX, 0};
    for (guint i = 0; i < finder->threads->len; i++) {
        const struct load *thread = &g_array_index(finder->threads, struct load, i);
        struct stretch life = life_of(finder, thread->id, finder->phase);
        if (thread->id == finder->pid || is_idle(finder->team, thread) || life.last < life.first)
            continue;
        company = (struct stretch){MIN(company.first, life.first), MAX(company.last, life.last)};
        finder->last_birth = MAX(finder->last_birth, life.first);
    }
    if (company.first <= company.last)
        finder->phase = company;
}

/* For half of the phase. Or it began with the others, worked, and ended early with none to follow
 * it, which is what a small share of the work looks like. */
static bool lived_alongside(const struct finder *finder, const struct load *thread)
{
    struct stretch life = life_of(finder, thread->id, finder->phase);
    uint64_t length = finder->phase.last - finder->phase.first;
    if (life.last < life.first)
        return false;
    return life.last - life.first >= length / 2 ||
           (!is_idle(finder->team, thread) && life.first - finder->phase.first <= length / 10 &&
            life.last >= finder->last_birth);
}

/* A main thread starts the program and the others, in code that is too thinly sampled, or too
 * common, to be known as serial. */
static bool has_no_part(const struct finder *finder, const struct load *thread)
{
    return thread->id == finder->pid
               ? thread->working.events <= finder->team->busiest.working.events / 10
               : is_idle(finder->team, thread);
}

static void choose_members(const struct finder *finder)
{
    struct team *team = finder->team;
    g_autoptr(GArray) sleepers = g_array_new(false, false, sizeof(struct load));
    for (guint i = 0; i < finder->threads->len; i++) {
        const struct load *thread = &g_array_index(finder->threads, struct load, i);
        if (!lived_alongside(finder, thread)) {
            team->passing++;
            continue;
        }
        if (!thread->all.samples)
            g_array_append_val(team->unsampled, *thread);

        /* One that spins in a runtime waits for work. A main thread that sleeps only
         * leads the others. */
        uint64_t waiting = thread->all.events - thread->working.events -
                           (thread->id == finder->pid ? team->serial.events : 0);
        if (!has_no_part(finder, thread) ||
            !loads_is_negligible(waiting, team->busiest.working.events))
            g_array_append_val(team->members, *thread);
        else if (thread->id != finder->pid)
            g_array_append_val(sleepers, *thread);
    }
    if (sleepers->len > MOST_HELPERS)
        g_array_append_vals(team->members, sleepers->data, sleepers->len);
    else
        team->helpers = sleepers->len;
    for (guint i = 0; i < team->members->len; i++)
        team->idle += is_idle(team, &g_array_index(team->members, struct load, i));
}

struct team *team_find(const struct profile *profile)
{
    struct team *team = g_new0(struct team, 1);
    team->members = g_array_new(false, false, sizeof(struct load));
    team->unsampled = g_array_new(false, false, sizeof(struct load));
    g_autoptr(GArray) sampled = loads_by(profile, UNIT_THREAD);
    g_autoptr(GArray) threads = g_array_new(false, false, sizeof(struct load));
    struct finder finder = {profile, team, busiest_process(profile, sampled), threads};
    add_sampled(&finder, sampled);
    if (!team->busiest.working.events)
        return team;
    if (knows_lives(profile) && !profile->omits_cpus)
        add_unsampled(&finder, sampled);
    find_phase(&finder);
    choose_members(&finder);
    return team;
}

void team_free(struct team *team)
{
    if (!team)
        return;
    g_array_unref(team->members);
    g_array_unref(team->unsampled);
    g_free(team);
}

GArray *team_with_all_threads(const struct team *team, const struct profile *profile)
{
    GArray *loads = loads_by(profile, UNIT_THREAD);
    g_array_append_vals(loads, team->unsampled->data, team->unsampled->len);
    g_array_sort(loads, loads_compare);
    return loads;
}
