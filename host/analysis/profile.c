#include "host/analysis/profile.h"

#include <inttypes.h>
#include <math.h>

#include "host/analysis/crowding.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/calibration/store.h"
#include "host/capture/merge.h"

struct scanner {
    struct profile *profile;
    const struct query *query;
    uint64_t first_tick, tick_count;
    double scale;
    struct tally *whole;         /* of the member that is being scanned */
    uint32_t *numbers;           /* the profile's number for each location of the block */
    struct tally *kept, *passed; /* for each location of the block */
    bool *is_waiting;
};

double profile_running_share(const struct capture *capture, uint32_t event)
{
    const double whole_enough = 0.99; /* the kernel's two clocks never agree exactly */
    const struct event_total *total = &capture->events[event].total;
    if (capture->run->events[event].source != SOURCE_PMU || !total->possible_ns)
        return 1;
    double share = (double)total->running_ns / (double)total->possible_ns;
    return share < whole_enough ? share : 1;
}

bool profile_may_hold_promotions(const struct profile *profile)
{
    const struct run *run = profile->capture->run;
    if (profile->event->source == SOURCE_MODEL)
        return false;
    return run_find_event(run, "L2_DATA_READ_MISS_MEM_FILL") == (int)profile->event_index ||
           run_find_event(run, "L2_DATA_READ_MISS_CACHE_FILL") == (int)profile->event_index;
}

static bool is_one_of(const struct capture_image *image, const char *const *prefixes)
{
    for (; image && *prefixes; prefixes++)
        if (g_str_has_prefix(text_base_name(image->path), *prefixes))
            return true;
    return false;
}

static bool is_mpi_library(const struct capture_image *image)
{
    static const char *const prefixes[] = {
        "libmpi.", "libmpi_",   "libmpich", "libmpifort", "libpmi", "libopen-pal", "libopen-rte",
        "mca_",    "libfabric", "libucp.",  "libucs.",    "libuct", "libpsm",      NULL};
    return is_one_of(image, prefixes);
}

bool profile_is_waiting_place(const struct capture_image *image)
{
    static const char *const openmp[] = {"libgomp", "libomp", "libiomp", NULL};
    return is_one_of(image, openmp) || is_mpi_library(image);
}

static void number_locations(struct scanner *scanner, const struct block *block)
{
    struct numbering *locations = &scanner->profile->locations;
    for (uint32_t i = 0; i < block->location_count; i++) {
        uint32_t known = locations->count;
        scanner->numbers[i] = numbering_add(locations, block->locations[i]);
        struct location_tally *tally = numbering_value(locations, scanner->numbers[i]);
        if (locations->count > known) {
            const struct capture_image *image =
                capture_image(scanner->profile->capture, location_image(block->locations[i]));
            tally->is_waiting = profile_is_waiting_place(image);
            scanner->profile->has_mpi_samples |= tally->is_waiting && is_mpi_library(image);
        }
        scanner->is_waiting[i] = tally->is_waiting;
        scanner->kept[i] = scanner->passed[i] = (struct tally){0};
    }
}

static void add_cell(struct profile *profile, struct placed_sample sample, uint64_t tick)
{
    if (profile->breakdown == BREAKDOWN_TIME || profile->breakdown == BREAKDOWN_VISIT)
        sample.bin = MIN(tick * TICK_NS / profile->bin_ns, profile->bin_count - 1);
    if (profile->breakdown == BREAKDOWN_VISIT) {
        profile->query.visit(&sample, profile->query.context);
        return;
    }
    int32_t row = profile->breakdown == BREAKDOWN_CPU_LOCATION ? sample.cpu : sample.tid;
    uint32_t column = profile->breakdown == BREAKDOWN_TIME ? sample.bin : sample.location;
    *(uint64_t *)numbering_at(&profile->cells, profile_cell_key(row, column)) += sample.events;
}

static void add_main_cell(const struct scanner *scanner, int32_t tid, uint32_t location,
                          struct tally one, bool is_kept)
{
    struct location_tally *cell = numbering_at(&scanner->profile->main_cells,
                                               profile_cell_key(tid, scanner->numbers[location]));
    tally_add(&cell->whole, one);
    if (is_kept)
        tally_add(&cell->kept, one);
}

static void scan_run(struct scanner *scanner, const struct block *block, uint32_t first,
                     const struct block_run *run)
{
    const struct query *query = scanner->query;
    const struct capture *capture = scanner->profile->capture;
    bool is_wanted = id_set_has(query->tids, merge_thread(capture, run->tid).id) &&
                     id_set_has(query->cpus, merge_cpu(capture, run->cpu).id);
    uint64_t tick_count = is_wanted ? scanner->tick_count : 0;
    const struct capture_thread *thread = capture_thread(capture, run->tid);
    bool is_main = thread && thread->pid == run->tid;
    struct tally all = {0}, waiting = {0};
    for (uint32_t i = first; i < first + run->count; i++) {
        uint32_t location = block->location_indices[i];
        struct tally one = {1, block->weights[i]};
        if (scanner->scale != 1)
            one.events = (uint64_t)fmin((double)one.events * scanner->scale + 0.5, 0x1p63);
        uint64_t tick = block->ticks[i] - scanner->first_tick;
        if (is_main)
            add_main_cell(scanner, run->tid, location, one, tick < tick_count);
        if (tick >= tick_count) {
            tally_add(&scanner->passed[location], one);
            continue;
        }
        tally_add(&scanner->kept[location], one);
        tally_add(&all, one);
        if (scanner->is_waiting[location])
            tally_add(&waiting, one);
        if (scanner->profile->breakdown != BREAKDOWN_NONE)
            add_cell(scanner->profile,
                     (struct placed_sample){run->tid, run->cpu, 0, scanner->numbers[location],
                                            one.events},
                     tick);
    }
    if (!all.samples)
        return;
    struct seat *seat =
        numbering_at(&scanner->profile->seats, profile_cell_key(run->tid, (uint32_t)run->cpu));
    seat->tid = run->tid;
    seat->cpu = run->cpu;
    tally_add(&seat->all, all);
    tally_add(&seat->working, tally_less(all, waiting));
    tally_add(&scanner->profile->total, all);
}

static void scan_block(const struct block *block, void *context)
{
    struct scanner *scanner = context;
    if (!crowding_check(scanner->profile, NULL))
        return;
    number_locations(scanner, block);
    for (uint32_t run = 0, first = 0; run < block->run_count; first += block->runs[run++].count)
        scan_run(scanner, block, first, &block->runs[run]);
    for (uint32_t i = 0; i < block->location_count; i++) {
        struct location_tally *tally =
            numbering_value(&scanner->profile->locations, scanner->numbers[i]);
        tally_add(&tally->kept, scanner->kept[i]);
        tally_add(&tally->whole, scanner->kept[i]);
        tally_add(&tally->whole, scanner->passed[i]);
        tally_add(scanner->whole, scanner->kept[i]);
        tally_add(scanner->whole, scanner->passed[i]);
    }
}

/* A table's sums have no time, thread or CPU, so no filter applies to them. */
static void add_sums(struct profile *profile, unsigned member, const GArray *sums)
{
    int32_t tid = merge_thread_number(profile->capture, member, NO_ID);
    struct tally *whole = &profile->member_wholes[member];
    for (guint i = 0; i < sums->len; i++) {
        const struct capture_sum *sum = &g_array_index(sums, struct capture_sum, i);
        struct tally more = {sum->samples, sum->events};
        uint32_t number = numbering_add(&profile->locations,
                                        merge_location(profile->capture, member, sum->location));
        struct location_tally *tally = numbering_value(&profile->locations, number);
        tally_add(&tally->whole, more);
        tally_add(&tally->kept, more);
        tally_add(whole, more);
        if (profile->breakdown != BREAKDOWN_NONE)
            add_cell(profile, (struct placed_sample){tid, NO_ID, 0, number, more.events}, 0);
    }
    tally_add(&profile->total, *whole);
    *(struct seat *)numbering_at(&profile->seats, profile_cell_key(tid, (uint32_t)NO_ID)) =
        (struct seat){tid, NO_ID, *whole, *whole};
}

static void scan_members(struct profile *profile, const struct query *query)
{
    struct capture *capture = profile->capture;
    g_autofree uint32_t *numbers = g_new(uint32_t, BLOCK_SAMPLE_LIMIT);
    g_autofree struct tally *tallies = g_new(struct tally, 2 * BLOCK_SAMPLE_LIMIT);
    g_autofree bool *is_waiting = g_new(bool, BLOCK_SAMPLE_LIMIT);
    struct scanner scanner = {
        .profile = profile,
        .query = query,
        .first_tick = capture->origin_tick + query->from_ns / TICK_NS,
        .tick_count = (query->until_ns ?: UINT64_MAX) / TICK_NS - query->from_ns / TICK_NS,
        .numbers = numbers,
        .kept = tallies,
        .passed = tallies + BLOCK_SAMPLE_LIMIT,
        .is_waiting = is_waiting,
    };
    for (unsigned member = 0; member < merge_member_count(capture); member++) {
        const struct capture *own = merge_member(capture, member);
        uint32_t event = merge_member_event(capture, member, profile->event_index);
        double share = profile_running_share(own, event);
        scanner.scale = share > 0 ? 1 / share : 1;
        scanner.whole = &profile->member_wholes[member];
        if (profile->scanned_blocks)
            capture_scan_from(capture, profile->scanned_blocks, event, scan_block, &scanner);
        else
            merge_scan(capture, member, profile->event_index, scan_block, &scanner);
        if (own->events[event].sums && own->events[event].sums->len)
            add_sums(profile, member, own->events[event].sums);
    }
    profile->scanned_blocks = capture->blocks->len;
}

static bool choose_event(struct profile *profile, const char *name, GError **error)
{
    const struct run *run = profile->capture->run;
    int index = name ? run_find_event(run, name) : 0;
    if (index >= 0 && run->events[index].sampled) {
        profile->event_index = index;
        profile->event = &run->events[index];
        return true;
    }
    g_autofree char *sampled = run_list_sampled(run);
    return error_usage(error, "%s was %s; there are samples of: %s", name ?: run->events[0].name,
                       index < 0 ? "not recorded" : "only counted", sampled);
}

/* Other tools' data may lack what a filter or a view needs. */
static bool check_imported(const struct capture *capture, const struct query *query, GError **error)
{
    bool is_table = capture->kind == CAPTURE_TABLE;
    if (capture->lacks_times &&
        (query->from_ns || query->until_ns || query->breakdown == BREAKDOWN_TIME))
        return error_usage(error, "%s needs times, and %s",
                           query->breakdown == BREAKDOWN_TIME ? "--by time" : "--time",
                           is_table ? "a table has none"
                                    : "perf recorded none: use `perf record --timestamp`");
    if (capture->lacks_cpus && query->cpus)
        return error_usage(error, "-C needs CPUs, and %s",
                           is_table ? "a table has none"
                                    : "perf recorded none: use `perf record --sample-cpu`");
    return !is_table || !query->tids ||
           error_usage(error, "--tid needs threads, and a table has none");
}

static bool is_on_some_host(const void *capture, int64_t cpu)
{
    for (unsigned member = 0; member < merge_member_count(capture); member++)
        if (topology_cpu(merge_member(capture, member)->run->topology, cpu))
            return true;
    return false;
}

static bool check_filters(const struct capture *capture, const struct query *query, GError **error)
{
    if (!check_imported(capture, query, error))
        return false;
    int64_t cpu = id_set_first_unknown(query->cpus, is_on_some_host, capture);
    if (cpu >= 0 && capture->run->topology->cpus->len)
        return error_usage(error, "-C names CPU %" PRId64 ", which the recorded machine lacks",
                           cpu);
    if (query->from_ns && query->from_ns >= capture->duration_ns)
        return error_usage(error, "--time starts after the run, which %s %s",
                           capture->is_growing ? "so far has samples for" : "took",
                           text_duration((double)capture->duration_ns).chars);
    return true;
}

/* A round width, and one that holds a few of a timer's samples, lest the bins beat with it. */
static void choose_bins(struct profile *profile, const struct query *query)
{
    uint64_t until_ns = MIN(query->until_ns ?: UINT64_MAX, profile->capture->duration_ns);
    uint64_t span_ns = MAX(until_ns - query->from_ns, 1);
    uint64_t least_ns = (span_ns - 1) / MAX(query->most_time_bins, 1) + 1;
    const struct capture *capture = profile->capture;
    for (unsigned i = 0; profile->event->source == SOURCE_TIMER && i < merge_member_count(capture);
         i++) {
        uint32_t event = merge_member_event(capture, i, profile->event_index);
        least_ns = MAX(least_ns, 4 * merge_member(capture, i)->run->events[event].period);
    }
    profile->from_ns = query->from_ns;
    profile->until_ns = until_ns;
    profile->bin_ns = TICK_NS;
    for (int step = 0; profile->bin_ns < MIN(least_ns, UINT64_MAX / 4); step++)
        profile->bin_ns = step % 3 == 1 ? profile->bin_ns / 2 * 5 : profile->bin_ns * 2;
    profile->bin_count = (span_ns - 1) / profile->bin_ns + 1;
}

/* A merge has a calibration only if all of it was recorded on one machine. */
static void find_calibration(struct profile *profile)
{
    const struct capture *capture = profile->capture;
    uint64_t machine_id = merge_member(capture, 0)->run->machine_id;
    for (unsigned member = 1; member < merge_member_count(capture); member++)
        if (merge_member(capture, member)->run->machine_id != machine_id)
            return;
    profile->calibration = store_find(machine_id);
    if (profile->calibration && !profile->known_skid && !profile->query.fits_skid &&
        profile->event->precision == PRECISION_SKID &&
        calibration_skid_of(profile->calibration, profile->event->name, &profile->calibrated_skid))
        profile->known_skid = &profile->calibrated_skid;
}

struct profile *profile_load(struct capture *capture, const struct query *query, GError **error)
{
    AUTO(profile) *profile = g_new0(struct profile, 1);
    profile->capture = capture;
    profile->query = *query;
    profile->known_skid = query->known_skid;
    if (!choose_event(profile, query->event, error) || !check_filters(capture, query, error))
        return NULL;
    profile->is_filtered = query->from_ns || query->until_ns || query->tids || query->cpus;
    if (query->known_skid && profile->event->cause == CAUSE_ANY && skid_stalls(query->known_skid)) {
        error_usage(error, "--skid reader is for events of loads, and %s is none",
                    profile->event->name);
        return NULL;
    }
    find_calibration(profile);
    profile->breakdown = query->breakdown;
    if (query->breakdown == BREAKDOWN_CPU_LOCATION && !profile_may_hold_promotions(profile))
        profile->breakdown = BREAKDOWN_NONE;
    profile->omits_cpus = capture->run->omits_cpus || query->cpus;
    numbering_init(&profile->main_cells, sizeof(struct location_tally));
    numbering_init(&profile->locations, sizeof(struct location_tally));
    numbering_init(&profile->seats, sizeof(struct seat));
    numbering_init(&profile->cells, sizeof(uint64_t));
    profile->member_wholes = g_new0(struct tally, merge_member_count(capture));
    profile_catch_up(profile);
    return crowding_check(profile, error) ? g_steal_pointer(&profile) : NULL;
}

void profile_catch_up(struct profile *profile)
{
    choose_bins(profile, &profile->query);
    scan_members(profile, &profile->query);
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    numbering_clear(&profile->locations);
    numbering_clear(&profile->seats);
    numbering_clear(&profile->main_cells);
    numbering_clear(&profile->cells);
    g_free(profile->member_wholes);
    calibration_free(profile->calibration);
    g_free(profile);
}
