#include "mic_agent/model/strand.h"

#include "mic_agent/model/sampler.h"

#define INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), false)

const uint64_t trace_idle_lane = 0;

void strand_start(struct strand *strand, struct machine *machine, unsigned index)
{
    strand->machine = machine;
    strand->index = index;
    machine->card.prefetches = machine->settings.prefetches;
    for (unsigned i = 0; i < machine->settings.probe_count; i++)
        strand->counts_hits |= model_count_needs_hits(machine->settings.probes[i].count);
    sampler_start(strand);
}

void strand_seat(struct strand *strand, unsigned seat)
{
    strand->seat = seat;
    strand->core = card_core(&strand->machine->card, seat / MODEL_CORE_THREADS);
}

/* What the functions below pass on. Inlined, it stays in registers, and counts_hits is constant. */
struct replay {
    struct strand *strand;
    struct core *core;
    const struct segment *segment;
    const struct step *step;
    bool counts_hits;
};

INLINE void sample(struct replay replay)
{
    if (RARELY(sampler_is_due(replay.strand)))
        sampler_fire(replay.strand, replay.segment, replay.step);
}

INLINE void count_access(struct replay replay, uint32_t line, enum step_kind kind)
{
    struct machine *machine = replay.strand->machine;
    uint64_t *counts = replay.strand->counts;
    counts[COUNT_DATA_READ] += kind != STEP_WRITE;
    counts[COUNT_DATA_WRITE] += kind != STEP_READ;
    counts[COUNT_DATA_READ_OR_WRITE] += kind == STEP_MODIFY ? 2 : 1;
    tlb_translate(&machine->tlbs[replay.core->number], &machine->page_sizes, line, counts);
}

INLINE void touch(struct replay replay, uint32_t line, enum step_kind kind)
{
    struct strand *strand = replay.strand;
    if (replay.counts_hits)
        count_access(replay, line, kind);
    if (kind == STEP_READ && RARELY(!card_read_hits(replay.core, line)))
        strand->clock += card_read(replay.core, line, strand->counts);
    else if (kind != STEP_READ && RARELY(!card_write_hits(replay.core, line)))
        strand->clock += card_write(replay.core, line, strand->counts);
    else if (!replay.counts_hits)
        return;
    sample(replay);
}

INLINE void touch_bytes(struct replay replay, uint64_t address, enum step_kind kind)
{
    touch(replay, line_of(address), kind);
    uint64_t last = address + replay.step->size - 1;
    while (RARELY((address |= LINE_SIZE - 1) < last))
        touch(replay, line_of(++address), kind);
}

/* Each line of the active lanes, once. */
INLINE void touch_masked(struct replay replay, const uint64_t *addresses, enum step_kind kind)
{
    uint32_t previous = 0;
    for (unsigned lane = 0; lane < replay.step->lanes; lane++) {
        if (addresses[lane] == (uintptr_t)&trace_idle_lane)
            continue;
        uint32_t first = line_of(addresses[lane]);
        uint32_t last = line_of(addresses[lane] + replay.step->size - 1);
        if (first != previous)
            touch(replay, first, kind);
        if (last != first)
            touch(replay, last, kind);
        previous = last;
    }
}

INLINE void gather(struct replay replay, const uint64_t *addresses)
{
    const struct shape_blocks *lines = sites_add(&replay.strand->sites, replay.step, addresses,
                                                 &replay.strand->machine->page_sizes);
    for (unsigned i = 0; lines && i < lines->count; i++)
        touch(replay, line_of(lines->numbers[i] * LINE_SIZE), STEP_READ);
}

INLINE void take_rare_step(struct replay replay, const uint64_t *addresses)
{
    enum step_kind kind = replay.step->kind;
    if (kind == STEP_GATHER) {
        gather(replay, addresses);
    } else if (kind == STEP_MASKED_READ) {
        touch_masked(replay, addresses, STEP_READ);
    } else if (kind == STEP_MASKED_WRITE) {
        touch_masked(replay, addresses, STEP_WRITE);
    } else {
        (kind == STEP_PREFETCH_L1 ? card_prefetch_to_l1 : card_prefetch_to_l2)(
            replay.core, line_of(*addresses), replay.strand->counts);
        sample(replay);
    }
}

/* Returns what follows the step's addresses. */
INLINE const uint64_t *take_step(struct replay replay, const uint64_t *addresses)
{
    const struct step *step = replay.step;
    if (step->kind == STEP_READ) {
        touch_bytes(replay, *addresses, STEP_READ);
    } else if (step->kind == STEP_FETCH) {
        if (RARELY(!card_fetch_hits(replay.core, step->line))) {
            replay.strand->clock += card_fetch(replay.core, step->line, replay.strand->counts);
            sample(replay);
        }
        return addresses;
    } else if (step->kind <= STEP_MODIFY) {
        touch_bytes(replay, *addresses, step->kind == STEP_WRITE ? STEP_WRITE : STEP_MODIFY);
    } else {
        take_rare_step(replay, addresses);
        return addresses + step->lanes;
    }
    return addresses + 1;
}

INLINE void replay_segments(struct strand *strand, uint64_t until, bool counts_hits)
{
    struct replay replay = {.strand = strand, .core = strand->core, .counts_hits = counts_hits};
    const uint64_t *next = strand->next, *end = strand->end;
    while (next < end && strand->clock < until) {
        const struct segment *segment = replay.segment = (const struct segment *)*next++;
        const struct step *last = segment->steps + segment->step_count;
        if (RARELY(strand->drifting))
            sampler_land(strand, segment);
        for (replay.step = segment->steps; replay.step < last; replay.step++)
            next = take_step(replay, next);
        strand->clock += segment->instruction_count * INSTRUCTION_NS;
        strand->counts[COUNT_INSTRUCTIONS_EXECUTED] += segment->instruction_count;
        if (RARELY(strand->counts[COUNT_INSTRUCTIONS_EXECUTED] >= strand->alarm))
            sampler_fire_instructions(strand, segment);
    }
    strand->next = next;
}

void strand_replay(struct strand *strand, uint64_t until)
{
    if (strand->counts_hits)
        replay_segments(strand, until, true);
    else
        replay_segments(strand, until, false);
}
