/* A stretch is consecutive samples of one thread on one CPU, in one time bin, that the filters all
 * keep or all pass over. Each sample is only counted by its location; all else is done once for
 * each location of a stretch. */
#include "host/profile/profile_scan.h"

#include "host/base/rounding.h"
#include "host/capture/merge.h"
#include "host/profile/crowding.h"
#include "host/profile/waiting.h"

struct stretch {
    struct placed_sample place;
    bool is_main, is_kept;
    uint64_t first_tick, further_ticks; /* that it may hold; the range may wrap */
};

struct scanner {
    struct profile *profile;
    uint64_t first_tick, tick_count;
    double scale;
    struct tally *whole; /* of the member that is being scanned */

    struct stretch stretch; /* it may go on in the next block */
    struct tally *tallies;  /* the stretch's, by the number of the location */
    uint32_t *touched;      /* the numbers whose tally is not 0 */
    uint32_t touched_count, room;

    uint32_t numbers[BLOCK_SAMPLE_LIMIT]; /* of the block's locations */
    uint64_t scaled_weights[BLOCK_SAMPLE_LIMIT];
};

static void number_locations(struct scanner *scanner, const struct block *block)
{
    struct profile *profile = scanner->profile;
    for (uint32_t i = 0; i < block->location_count; i++) {
        uint32_t known = profile->locations.count;
        scanner->numbers[i] = numbering_add(&profile->locations, block->locations[i]);
        if (profile->locations.count == known)
            continue;
        struct location_tally *tally = numbering_value(&profile->locations, known);
        const struct capture_image *image =
            capture_image(profile->capture, location_image(block->locations[i]));
        tally->is_waiting = waiting_is_likely(image);
        profile->has_mpi_samples |= tally->is_waiting && waiting_is_mpi(image);
    }
}

static void make_room(struct scanner *scanner)
{
    uint32_t wanted = scanner->profile->locations.count + 1, room = scanner->room;
    if (wanted <= room)
        return;
    scanner->room = 2 * wanted;
    scanner->touched = g_renew(uint32_t, scanner->touched, scanner->room);
    scanner->tallies = g_renew(struct tally, scanner->tallies, scanner->room);
    memset(scanner->tallies + room, 0, (scanner->room - room) * sizeof(struct tally));
}

static void add_cell(struct profile *profile, struct placed_sample sample)
{
    if (profile->breakdown == BREAKDOWN_VISIT) {
        profile->query.visit(&sample, profile->query.context);
        return;
    }
    int32_t row = profile->breakdown == BREAKDOWN_CPU_LOCATION ? sample.cpu : sample.tid;
    uint32_t column = profile->breakdown == BREAKDOWN_TIME ? sample.bin : sample.location;
    *(uint64_t *)numbering_at(&profile->cells, profile_cell_key(row, column)) += sample.events;
}

static void add_to_location(struct location_tally *location, struct tally more, bool is_kept)
{
    tally_add(&location->whole, more);
    if (is_kept)
        tally_add(&location->kept, more);
}

static struct location_tally *main_cell_of(struct profile *profile, struct location_tally *location,
                                           struct placed_sample place)
{
    struct numbering *cells = &profile->main_cells;
    uint64_t key = profile_cell_key(place.tid, place.location);
    if (!cells->count || cells->keys[location->last_main_cell] != key)
        location->last_main_cell = numbering_add(cells, key);
    return numbering_value(cells, location->last_main_cell);
}

/* Sets the stretch up for its first sample. `tick_count` is 0 for a thread or CPU that is not
 * wanted. */
static void begin_stretch(const struct scanner *scanner, struct stretch *stretch, uint64_t tick,
                          uint64_t tick_count)
{
    const struct profile *profile = scanner->profile;
    tick -= scanner->first_tick;
    stretch->is_kept = tick < tick_count;
    uint64_t first = stretch->is_kept ? 0 : tick_count, end = stretch->is_kept ? tick_count : 0;
    if (stretch->is_kept &&
        (profile->breakdown == BREAKDOWN_TIME || profile->breakdown == BREAKDOWN_VISIT)) {
        uint64_t width = profile->bin_ns / TICK_NS;
        stretch->place.bin = MIN(tick / width, profile->bin_count - 1);
        first = stretch->place.bin * width;
        if (stretch->place.bin < profile->bin_count - 1)
            end = MIN(first + width, end);
    }
    stretch->first_tick = scanner->first_tick + first;
    stretch->further_ticks = end - first - 1;
}

/* Returns the first sample that is not of the stretch. */
static uint32_t count_samples(struct scanner *scanner, const struct block *block, uint32_t i,
                              uint32_t end)
{
    const uint64_t *weights = scanner->scale == 1 ? block->weights : scanner->scaled_weights;
    const struct stretch stretch = scanner->stretch;
    struct tally *tallies = scanner->tallies;
    uint32_t *touched = scanner->touched + scanner->touched_count;
    for (; i < end && block->ticks[i] - stretch.first_tick <= stretch.further_ticks; i++) {
        uint32_t number = *touched = scanner->numbers[block->location_indices[i]];
        touched += !tallies[number].samples;
        tally_add(&tallies[number], (struct tally){1, weights[i]});
    }
    scanner->touched_count = touched - scanner->touched;
    return i;
}

static void end_stretch(struct scanner *scanner)
{
    const struct stretch *stretch = &scanner->stretch;
    struct profile *profile = scanner->profile;
    struct placed_sample place = stretch->place;
    struct tally all = {0}, working = {0};
    for (uint32_t i = 0; i < scanner->touched_count; i++) {
        struct tally more = scanner->tallies[scanner->touched[i]];
        scanner->tallies[scanner->touched[i]] = (struct tally){0};
        place.location = scanner->touched[i];
        place.events = more.events;
        struct location_tally *location = numbering_value(&profile->locations, place.location);
        add_to_location(location, more, stretch->is_kept);
        if (stretch->is_main)
            add_to_location(main_cell_of(profile, location, place), more, stretch->is_kept);
        if (stretch->is_kept && profile->breakdown != BREAKDOWN_NONE)
            add_cell(profile, place);
        tally_add(&all, more);
        if (!location->is_waiting)
            tally_add(&working, more);
    }
    scanner->touched_count = 0;
    tally_add(scanner->whole, all);
    if (!stretch->is_kept || !all.samples)
        return;
    struct seat *seat =
        numbering_at(&profile->seats, profile_cell_key(place.tid, (uint32_t)place.cpu));
    seat->tid = place.tid;
    seat->cpu = place.cpu;
    tally_add(&seat->all, all);
    tally_add(&seat->working, working);
    tally_add(&profile->total, all);
}

static bool is_same_stretch(const struct stretch *a, const struct stretch *b)
{
    return a->place.tid == b->place.tid && a->place.cpu == b->place.cpu &&
           a->place.bin == b->place.bin && a->is_kept == b->is_kept;
}

static void scan_run(struct scanner *scanner, const struct block *block, uint32_t first,
                     const struct block_run *run)
{
    const struct query *query = &scanner->profile->query;
    const struct capture *capture = scanner->profile->capture;
    bool is_wanted = id_set_has(query->tids, merge_thread(capture, run->tid).id) &&
                     id_set_has(query->cpus, merge_cpu(capture, run->cpu).id);
    const struct capture_thread *thread = capture_thread(capture, run->tid);
    struct stretch stretch = {{run->tid, run->cpu}, thread && thread->pid == run->tid};
    for (uint32_t end = first + run->count; first < end;) {
        begin_stretch(scanner, &stretch, block->ticks[first], is_wanted ? scanner->tick_count : 0);
        if (!is_same_stretch(&stretch, &scanner->stretch))
            end_stretch(scanner);
        scanner->stretch = stretch;
        first = count_samples(scanner, block, first, end);
    }
}

static void scan_block(const struct block *block, void *context)
{
    struct scanner *scanner = context;
    if (!crowding_check(scanner->profile, NULL))
        return;
    number_locations(scanner, block);
    make_room(scanner);
    for (uint32_t i = 0; scanner->scale != 1 && i < block->head.count; i++)
        scanner->scaled_weights[i] =
            rounding_down((double)block->weights[i] * scanner->scale + 0.5);
    for (uint32_t run = 0, first = 0; run < block->run_count; first += block->runs[run++].count)
        scan_run(scanner, block, first, &block->runs[run]);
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
            add_cell(profile, (struct placed_sample){tid, NO_ID, 0, number, more.events});
    }
    tally_add(&profile->total, *whole);
    *(struct seat *)numbering_at(&profile->seats, profile_cell_key(tid, (uint32_t)NO_ID)) =
        (struct seat){tid, NO_ID, *whole, *whole};
}

void profile_scan(struct profile *profile)
{
    struct capture *capture = profile->capture;
    const struct query *query = &profile->query;
    g_autofree struct scanner *scanner = g_new0(struct scanner, 1);
    scanner->profile = profile;
    scanner->first_tick = capture->origin_tick + query->from_ns / TICK_NS;
    scanner->tick_count = (query->until_ns ?: UINT64_MAX) / TICK_NS - query->from_ns / TICK_NS;
    for (unsigned member = 0; member < merge_member_count(capture); member++) {
        const struct capture *own = merge_member(capture, member);
        uint32_t event = merge_member_event(capture, member, profile->event_index);
        double share = profile_running_share(own, event);
        scanner->scale = share > 0 ? 1 / share : 1;
        scanner->whole = &profile->member_wholes[member];
        if (profile->scanned_blocks)
            capture_scan_from(capture, profile->scanned_blocks, event, scan_block, scanner);
        else
            merge_scan(capture, member, profile->event_index, scan_block, scanner);
        end_stretch(scanner);
        if (own->events[event].sums && own->events[event].sums->len)
            add_sums(profile, member, own->events[event].sums);
    }
    profile->scanned_blocks = capture->blocks->len;
    g_free(scanner->tallies);
    g_free(scanner->touched);
}
