/* A sample is only counted by its place in its block's list of locations. The cells are updated
 * when the block ends or the pool changes, once for each location that was met. */
#include "host/profile/digest.h"

#include "host/base/rounding.h"
#include "host/capture/merge.h"
#include "host/profile/waiting.h"

enum { FIRST_SLOT_BITS = 8, FETCHED_AT_ONCE = 64 };

struct pending {
    uint64_t events;
    uint32_t samples;
    uint32_t working; /* 1 or 0 */
};

/* A cell while it is being summed; free if it has no samples. */
struct slot {
    uint64_t location, events;
    uint32_t samples, pool;
};

struct digester {
    const struct digest_plan *plan;
    const struct capture *capture;
    struct digest *digest;
    struct numbering seats;  /* by thread and CPU */
    struct numbering images; /* for waiting_in_image */
    struct numbering cores;  /* int32_t: a CPU */
    struct slot *slots;
    unsigned slot_bits;

    uint32_t pool; /* of what is pending */
    uint32_t touched_count;
    uint16_t touched[BLOCK_SAMPLE_LIMIT + 1];
    struct pending pending[BLOCK_SAMPLE_LIMIT];
    uint64_t scaled_weights[BLOCK_SAMPLE_LIMIT];
};

/* Not the hash of struct numbering, which would fill in clusters when given keys in this order. */
static size_t home_of(unsigned bits, uint64_t location, uint32_t pool)
{
    return (location + pool * 0xc2b2ae3d27d4eb4f) * 0xff51afd7ed558ccd >> (64 - bits);
}

/* The slot of a cell, or the free one where it belongs. `at` is its home. */
static inline struct slot *probe(struct slot *slots, unsigned bits, size_t at, uint64_t location,
                                 uint32_t pool)
{
    while (G_UNLIKELY(slots[at].location != location || slots[at].pool != pool) &&
           slots[at].samples)
        at = (at + 1) & (((size_t)1 << bits) - 1);
    return &slots[at];
}

static void grow_slots(struct digester *digester, unsigned bits)
{
    struct slot *slots = g_new0(struct slot, (size_t)1 << bits), *old = digester->slots;
    for (size_t i = 0; i < (size_t)1 << digester->slot_bits; i++)
        if (old[i].samples)
            *probe(slots, bits, home_of(bits, old[i].location, old[i].pool), old[i].location,
                   old[i].pool) = old[i];
    g_free(old);
    digester->slots = slots;
    digester->slot_bits = bits;
}

static void flush(struct digester *digester, const struct block *block)
{
    unsigned bits = g_bit_storage(2 * (digester->digest->cell_count + digester->touched_count));
    if (bits > digester->slot_bits)
        grow_slots(digester, bits);
    bits = digester->slot_bits;
    struct slot *slots = digester->slots;
    uint32_t pool = digester->pool, count = digester->touched_count, added = 0;
    for (uint32_t first = 0; first < count; first += FETCHED_AT_ONCE) {
        const uint16_t *touched = digester->touched + first;
        uint32_t group = MIN(FETCHED_AT_ONCE, count - first), homes[FETCHED_AT_ONCE];
        for (uint32_t i = 0; i < group; i++)
            __builtin_prefetch(&slots[homes[i] = home_of(bits, block->locations[touched[i]], pool)],
                               true);
        for (uint32_t i = 0; i < group; i++) {
            struct pending *pending = &digester->pending[touched[i]];
            uint64_t location = block->locations[touched[i]];
            struct slot *slot = probe(slots, bits, homes[i], location, pool);
            added += !slot->samples;
            *slot = (struct slot){location, slot->events + pending->events,
                                  slot->samples + pending->samples, pool};
            pending->events = pending->samples = 0;
        }
    }
    digester->digest->cell_count += added;
    digester->touched_count = 0;
}

static uint32_t number_stretch(struct digester *digester, struct stretch stretch)
{
    struct numbering *stretches = &digester->digest->stretches;
    uint64_t seat = numbering_add(&digester->seats,
                                  (uint64_t)(uint32_t)stretch.tid << 32 | (uint32_t)stretch.cpu);
    uint32_t known = stretches->count;
    uint32_t number =
        numbering_add(stretches, seat << 33 | (uint64_t)stretch.bin << 1 | stretch.is_kept);
    if (number == known)
        *(struct stretch *)numbering_value(stretches, number) = stretch;
    return number;
}

/* The first CPU that is seen of a core stands for it. */
static int32_t pooled_cpu(struct digester *digester, int32_t number)
{
    const struct cpu *cpu = topology_cpu(digester->capture->run->topology, number);
    if (!digester->plan->cells_by_core || !cpu)
        return digester->plan->cells_by_cpu ? number : NO_ID;
    uint32_t known = digester->cores.count;
    int32_t *first = numbering_at(&digester->cores, cpu->core);
    return digester->cores.count > known ? *first = number : *first;
}

static struct stretch *stretch_like(struct digester *digester, struct stretch wanted)
{
    const struct digest_plan *plan = digester->plan;
    const struct numbering *stretches = &digester->digest->stretches;
    uint32_t number = number_stretch(digester, wanted);
    if (((struct stretch *)numbering_value(stretches, number))->is_sampled)
        return numbering_value(stretches, number);

    const struct capture_thread *thread = capture_thread(digester->capture, wanted.tid);
    wanted.is_main = thread && thread->pid == wanted.tid;
    struct stretch general = {wanted.is_main || plan->cells_by_thread ? wanted.tid : NO_ID,
                              pooled_cpu(digester, wanted.cpu), plan->cells_by_bin ? wanted.bin : 0,
                              wanted.is_main, wanted.is_kept};
    wanted.is_sampled = true;
    wanted.pool = number_stretch(digester, general);
    return memcpy(numbering_value(stretches, number), &wanted, sizeof wanted);
}

/* Sets the bin of the sample at `first`, and whether it is kept. Returns the first sample that
 * differs in either, or `end`. */
static uint32_t place_in_time(const struct digester *digester, const uint64_t *ticks,
                              uint32_t first, uint32_t end, struct stretch *stretch)
{
    const struct digest_plan *plan = digester->plan;
    uint64_t origin = digester->capture->origin_tick + plan->first_tick;
    uint64_t tick = ticks[first] - origin;
    stretch->is_kept = tick < plan->tick_count;

    /* What is not kept wraps around, from the end of the kept time to its start. */
    uint64_t from = stretch->is_kept ? 0 : plan->tick_count;
    uint64_t until = stretch->is_kept ? plan->tick_count : 0;
    if (stretch->is_kept && plan->bin_count > 1) {
        stretch->bin = MIN(tick / plan->bin_ticks, plan->bin_count - 1);
        from = stretch->bin * plan->bin_ticks;
        if (stretch->bin < plan->bin_count - 1)
            until = MIN(from + plan->bin_ticks, until);
    }
    while (first < end && ticks[first] - origin - from <= until - from - 1)
        first++;
    return first;
}

static void count_samples(struct digester *digester, const struct block *block, uint32_t first,
                          uint32_t end, struct stretch *stretch)
{
    const uint64_t *weights =
        digester->plan->scale == 1 ? block->weights : digester->scaled_weights;
    uint16_t *touched = digester->touched + digester->touched_count;
    struct tally all = {end - first}, working = {0};
    for (uint32_t i = first; i < end; i++) {
        uint16_t index = *touched = block->location_indices[i];
        struct pending *pending = &digester->pending[index];
        uint64_t weight = weights[i];
        touched += !pending->samples++;
        pending->events += weight;
        all.events += weight;
        tally_add(&working, (struct tally){pending->working, weight * pending->working});
    }
    digester->touched_count = touched - digester->touched;
    tally_add(&stretch->all, all);
    tally_add(&stretch->working, working);
}

static bool needs_ticks(const struct digest_plan *plan)
{
    return plan->limits_time || plan->bin_count > 1;
}

static void digest_run(struct digester *digester, const struct block *block, uint32_t first,
                       const struct block_run *run)
{
    const struct digest_plan *plan = digester->plan;
    bool is_wanted = id_set_has(plan->tids, run->tid) && id_set_has(plan->cpus, run->cpu);
    for (uint32_t end = first + run->count, next; first < end; first = next) {
        struct stretch wanted = {run->tid, run->cpu, .is_kept = is_wanted};
        next = is_wanted && needs_ticks(plan)
                   ? place_in_time(digester, block->ticks, first, end, &wanted)
                   : end;
        struct stretch *stretch = stretch_like(digester, wanted);
        if (stretch->pool != digester->pool)
            flush(digester, block);
        digester->pool = stretch->pool;
        count_samples(digester, block, first, next, stretch);
    }
}

static void clear_pending(struct digester *digester, const struct block *block)
{
    uint32_t image = NO_IMAGE;
    bool is_working = true;
    for (uint32_t i = 0; i < block->location_count; i++) {
        if (location_image(block->locations[i]) != image) {
            image = location_image(block->locations[i]);
            is_working = !waiting_in_image(&digester->images, digester->capture, image);
        }
        digester->pending[i] = (struct pending){.working = is_working};
    }
}

static void digest_block(const struct block *block, void *context)
{
    struct digester *digester = context;
    double scale = digester->plan->scale;
    clear_pending(digester, block);
    for (uint32_t i = 0; scale != 1 && i < block->head.count; i++)
        digester->scaled_weights[i] = rounding_down((double)block->weights[i] * scale + 0.5);
    for (uint32_t run = 0, first = 0; run < block->run_count; first += block->runs[run++].count)
        digest_run(digester, block, first, &block->runs[run]);
    flush(digester, block);
}

static struct digest *empty_digest(void)
{
    struct digest *digest = g_new0(struct digest, 1);
    numbering_init(&digest->stretches, sizeof(struct stretch));
    return digest;
}

static void list_cells(const struct digester *digester)
{
    struct digest_cell *cell = digester->digest->cells =
        g_new(struct digest_cell, digester->digest->cell_count);
    const struct slot *slots = digester->slots;
    for (const struct slot *slot = slots; slot < slots + ((size_t)1 << digester->slot_bits); slot++)
        if (slot->samples)
            *cell++ =
                (struct digest_cell){slot->location, {slot->samples, slot->events}, slot->pool};
}

struct digest *digest_new(struct portion *portion, const struct digest_plan *plan)
{
    g_autofree struct digester *digester = g_new(struct digester, 1);
    memset(digester, 0, offsetof(struct digester, touched));
    digester->plan = plan;
    digester->capture = merge_member(portion->capture, portion->member);
    digester->digest = empty_digest();
    digester->slots = g_new0(struct slot, 1 << FIRST_SLOT_BITS);
    digester->slot_bits = FIRST_SLOT_BITS;
    numbering_init(&digester->seats, 0);
    numbering_init(&digester->images, sizeof(bool));
    numbering_init(&digester->cores, sizeof(int32_t));
    scan_read(portion, needs_ticks(plan), digest_block, digester);
    list_cells(digester);
    numbering_clear(&digester->seats);
    numbering_clear(&digester->images);
    numbering_clear(&digester->cores);
    g_free(digester->slots);
    return digester->digest;
}

struct digest *digest_of_sums(const GArray *sums)
{
    struct digest *digest = empty_digest();
    digest->cells = g_new(struct digest_cell, sums->len);
    digest->cell_count = sums->len;
    struct tally all = {0};
    for (guint i = 0; i < sums->len; i++) {
        const struct capture_sum *sum = &g_array_index(sums, struct capture_sum, i);
        digest->cells[i] = (struct digest_cell){sum->location, {sum->samples, sum->events}};
        tally_add(&all, digest->cells[i].tally);
    }
    *(struct stretch *)numbering_at(&digest->stretches, 0) = (struct stretch){
        NO_ID, NO_ID, .is_kept = true, .is_sampled = true, .all = all, .working = all};
    return digest;
}

void digest_free(struct digest *digest)
{
    if (!digest)
        return;
    numbering_clear(&digest->stretches);
    g_free(digest->cells);
    g_free(digest);
}
