/* Threads digest portions of the samples side by side, and then add their digests up in order. The
 * portions do not depend on the number of threads, so neither does the result. */
#include "host/profile/profile_scan.h"

#include <stdatomic.h>

#include "host/base/parallel.h"
#include "host/capture/merge.h"
#include "host/profile/crowding.h"
#include "host/profile/digest.h"
#include "host/profile/waiting.h"

/* A digest may have a cell for each sample, so these bound the memory. Large ones spare additions
 * to the profile. A revisit tells more apart, and has little to spare. */
enum { PORTION_SAMPLES = 1 << 20, FINE_PORTION_SAMPLES = 1 << 17, THREAD_LIMIT = 8 };

struct scan {
    const struct profile *profile;
    struct digest_plan plan;

    /* Takes a digest whose threads and CPUs have the merged numbers. False ends the scan. */
    bool (*add)(const struct scan *scan, unsigned member, const struct digest *digest);
    void (*visit)(const struct placed_sample *, void *);
    void *context;

    GArray *portions;
    struct digest **digests;
    atomic_bool has_ended;
};

static void digest_portion(size_t index, void *context)
{
    struct scan *scan = context;
    struct portion *portion = &g_array_index(scan->portions, struct portion, index);
    double share =
        profile_running_share(merge_member(portion->capture, portion->member), portion->event);
    struct digest_plan plan = scan->plan;
    plan.scale = share > 0 ? 1 / share : 1;
    scan->digests[index] = scan->has_ended ? NULL : digest_new(portion, &plan);
}

/* Frees the digest. */
static void add_digest(struct scan *scan, unsigned member, struct digest *digest)
{
    struct capture *capture = scan->profile->capture;
    for (uint32_t i = 0; !scan->has_ended && i < digest->stretches.count; i++) {
        struct stretch *stretch = numbering_value(&digest->stretches, i);
        if (stretch->is_sampled || stretch->tid != NO_ID)
            stretch->tid = merge_thread_number(capture, member, stretch->tid);
        stretch->cpu = merge_cpu_number(capture, member, stretch->cpu);
        const struct cpu *cpu = topology_cpu(capture->run->topology, stretch->cpu);
        stretch->core = cpu ? (int32_t)cpu->core : NO_ID;
    }
    scan->has_ended = scan->has_ended || !scan->add(scan, member, digest);
    digest_free(digest);
}

static void add_portion(size_t index, void *context)
{
    struct scan *scan = context;
    struct portion *portion = &g_array_index(scan->portions, struct portion, index);
    scan_end(portion);
    add_digest(scan, portion->member, scan->digests[index]);
}

static void run_scan(struct scan *scan, const struct time_bins *bins, guint first_block)
{
    const struct profile *profile = scan->profile;
    const struct query *query = &profile->query;
    struct digest_plan *plan = &scan->plan;
    plan->tids = query->tids;
    plan->cpus = query->cpus;
    plan->limits_time = query->from_ns || query->until_ns;
    plan->first_tick = query->from_ns / TICK_NS;
    plan->tick_count = (query->until_ns ?: UINT64_MAX) / TICK_NS - plan->first_tick;
    plan->bin_ticks = bins ? bins->width_ns / TICK_NS : 0;
    plan->bin_count = bins ? bins->count : 1;

    g_autoptr(GArray) portions =
        scan_portions(profile->capture, profile->event_index, first_block,
                      scan->visit ? FINE_PORTION_SAMPLES : PORTION_SAMPLES);
    g_autofree struct digest **digests = g_new(struct digest *, portions->len);
    scan->portions = portions;
    scan->digests = digests;
    parallel_in_order(portions->len, THREAD_LIMIT, digest_portion, add_portion, scan);

    for (unsigned member = 0; member < merge_member_count(profile->capture); member++) {
        uint32_t event = merge_member_event(profile->capture, member, profile->event_index);
        const GArray *sums = merge_member(profile->capture, member)->events[event].sums;
        if (sums && sums->len)
            add_digest(scan, member, digest_of_sums(sums));
    }
}

static void add_cell(struct profile *profile, int32_t row, uint32_t column, uint64_t events)
{
    *(uint64_t *)numbering_at(&profile->cells, profile_cell_key(row, column)) += events;
}

static void add_stretch(struct profile *profile, unsigned member, const struct stretch *stretch)
{
    tally_add(&profile->member_wholes[member], stretch->all);
    if (!stretch->is_kept)
        return;
    struct seat *seat =
        numbering_at(&profile->seats, profile_cell_key(stretch->tid, (uint32_t)stretch->cpu));
    seat->tid = stretch->tid;
    seat->cpu = stretch->cpu;
    tally_add(&seat->all, stretch->all);
    tally_add(&seat->working, stretch->working);
    tally_add(&profile->total, stretch->all);
    if (profile->breakdown == BREAKDOWN_TIME)
        add_cell(profile, stretch->tid, stretch->bin, stretch->all.events);
}

static void add_to_tally(struct location_tally *tally, struct tally more, bool is_kept)
{
    tally_add(&tally->whole, more);
    if (is_kept)
        tally_add(&tally->kept, more);
}

static void add_location(struct profile *profile, const struct stretch *pool, uint64_t location,
                         struct tally more)
{
    uint32_t number = numbering_add(&profile->locations, location);
    add_to_tally(numbering_value(&profile->locations, number), more, pool->is_kept);
    if (pool->is_main)
        add_to_tally(numbering_at(&profile->main_cells, profile_cell_key(pool->tid, number)), more,
                     pool->is_kept);
    if (pool->is_kept && profile->breakdown == BREAKDOWN_LOCATION)
        add_cell(profile, pool->tid, number, more.events);
    if (pool->is_kept && profile->breakdown == BREAKDOWN_CORE_LOCATION)
        add_cell(profile, pool->core, number, more.events);
}

static bool add_to_profile(const struct scan *scan, unsigned member, const struct digest *digest)
{
    struct profile *profile = scan->context;
    for (uint32_t i = 0; i < digest->stretches.count; i++) {
        const struct stretch *stretch = numbering_value(&digest->stretches, i);
        if (stretch->is_sampled)
            add_stretch(profile, member, stretch);
    }
    for (size_t i = 0; i < digest->cell_count; i++) {
        const struct digest_cell *cell = &digest->cells[i];
        add_location(profile, numbering_value(&digest->stretches, cell->pool),
                     merge_location(profile->capture, member, cell->location), cell->tally);
    }
    return crowding_check(profile, NULL);
}

static void mark_waiting(struct profile *profile, uint32_t first)
{
    struct numbering images; /* bool */
    numbering_init(&images, sizeof(bool));
    for (uint32_t i = first; i < profile->locations.count; i++) {
        struct location_tally *tally = numbering_value(&profile->locations, i);
        tally->is_waiting =
            waiting_in_image(&images, profile->capture, location_image(profile->locations.keys[i]));
    }
    for (uint32_t i = 0; i < images.count; i++)
        profile->has_mpi_samples |= waiting_is_mpi(capture_image(profile->capture, images.keys[i]));
    numbering_clear(&images);
}

void profile_scan(struct profile *profile)
{
    uint32_t known = profile->locations.count;
    struct scan scan = {profile,
                        {.cells_by_thread = profile->breakdown == BREAKDOWN_LOCATION,
                         .cells_by_core = profile->breakdown == BREAKDOWN_CORE_LOCATION},
                        add_to_profile,
                        .context = profile};
    run_scan(&scan, profile->breakdown == BREAKDOWN_TIME ? &profile->bins : NULL,
             profile->scanned_blocks);
    profile->scanned_blocks = profile->capture->blocks->len;
    mark_waiting(profile, known);
}

static bool visit_cells(const struct scan *scan, unsigned member, const struct digest *digest)
{
    const struct profile *profile = scan->profile;
    for (size_t i = 0; i < digest->cell_count; i++) {
        const struct digest_cell *cell = &digest->cells[i];
        const struct stretch *pool = numbering_value(&digest->stretches, cell->pool);
        uint32_t location = numbering_find(
            &profile->locations, merge_location(profile->capture, member, cell->location));
        if (pool->is_kept && location != NUMBERING_NONE)
            scan->visit(&(struct placed_sample){pool->tid, pool->cpu, pool->bin, location,
                                                cell->tally.events},
                        scan->context);
    }
    return true;
}

void profile_revisit(const struct profile *profile, const struct time_bins *bins,
                     void (*visit)(const struct placed_sample *sample, void *context),
                     void *context)
{
    struct scan scan = {profile,
                        {.cells_by_thread = true, .cells_by_cpu = bins, .cells_by_bin = bins},
                        visit_cells,
                        visit,
                        context};
    run_scan(&scan, bins, 0);
}
