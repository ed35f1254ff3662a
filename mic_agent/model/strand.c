#include "mic_agent/model/strand.h"

#include "mic_agent/model/sampler.h"

enum { LOOKAHEAD_WORDS = 32, FEW_CORES = 4 };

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

INLINE bool hits(struct replay replay, uint32_t line, enum step_kind kind)
{
    return (kind == STEP_READ ? card_read_hits : card_write_hits)(replay.core, line);
}

/* Returns whether a count may have changed. */
INLINE bool count_touch(struct replay replay, uint32_t line, enum step_kind kind)
{
    if (replay.counts_hits)
        count_access(replay, line, kind);
    if (!RARELY(!hits(replay, line, kind)))
        return replay.counts_hits;
    replay.strand->clock +=
        (kind == STEP_READ ? card_read : card_write)(replay.core, line, replay.strand->counts);
    return true;
}

INLINE void touch(struct replay replay, uint32_t line, enum step_kind kind)
{
    if (count_touch(replay, line, kind))
        sample(replay);
}

/* It brings in each of its lines, but is one access, and one miss at most. */
static void touch_straddling(const struct replay *replay, uint32_t first, uint32_t last,
                             enum step_kind kind)
{
    uint64_t *counts = replay->strand->counts, most[COUNT_LIMIT];
    for (unsigned i = FIRST_ACCESS_COUNT; i <= LAST_ACCESS_COUNT; i++)
        most[i] = counts[i] + 1;
    most[COUNT_DATA_READ_OR_WRITE] += kind == STEP_MODIFY;
    for (uint32_t line = first; line - first <= last - first && line; line++)
        count_touch(*replay, line, kind);
    for (unsigned i = FIRST_ACCESS_COUNT; i <= LAST_ACCESS_COUNT; i++)
        counts[i] = counts[i] < most[i] ? counts[i] : most[i];
    sample(*replay);
}

INLINE void touch_bytes(struct replay replay, uint64_t address, enum step_kind kind)
{
    uint32_t line = line_of(address);
    if (!RARELY(address % LINE_SIZE + replay.step->size > LINE_SIZE)) {
        touch(replay, line, kind);
        return;
    }
    uint32_t last = line_of(address + replay.step->size - 1);
    if (replay.counts_hits || last != line + 1 || !hits(replay, line, kind) ||
        !hits(replay, last, kind))
        touch_straddling(&(struct replay){replay.strand, replay.core, replay.segment, replay.step,
                                          replay.counts_hits},
                         line, last, kind);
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
    const struct shape_lines *lines = sites_add(&replay.strand->sites, replay.step, addresses,
                                                &replay.strand->machine->page_sizes);
    if (!lines)
        return;
    for (uint32_t left = replay.counts_hits ? lines->distinct : 0; left; left &= left - 1)
        count_access(replay, line_of((uint64_t)lines->numbers[__builtin_ctz(left)] * LINE_SIZE),
                     STEP_READ);
    replay.strand->clock +=
        card_gather(replay.core, lines->numbers, lines->distinct, replay.strand->counts);
    sample(replay);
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

/* The caches of many cores do not fit in the real one. So after a trip to memory, it is asked for
 * what the next words of the trace would need, be they addresses or not. */
INLINE const uint64_t *look_ahead(const struct core *core, const uint64_t *seen,
                                  const uint64_t *next, const uint64_t *end)
{
    const uint64_t *horizon = end - next > LOOKAHEAD_WORDS ? next + LOOKAHEAD_WORDS : end;
    for (seen = seen && seen > next ? seen : next; seen < horizon; seen++)
        card_foresee(core, line_of(*seen));
    __builtin_prefetch(horizon + LOOKAHEAD_WORDS);
    return seen;
}

INLINE void replay_segments(struct strand *strand, uint64_t until, bool counts_hits)
{
    struct replay replay = {.strand = strand, .core = strand->core, .counts_hits = counts_hits};
    const uint64_t *next = strand->next, *end = strand->end;
    bool looks_ahead = strand->machine->card.core_count > FEW_CORES;
    while (next < end && strand->clock < until) {
        const struct segment *segment = replay.segment = (const struct segment *)*next++;
        uint64_t began = strand->clock;
        const struct step *last = segment->steps + segment->step_count;
        if (RARELY(strand->drifting))
            sampler_land(strand, segment);
        for (replay.step = segment->steps; replay.step < last; replay.step++)
            next = take_step(replay, next);
        if (RARELY(strand->clock - began >= OTHER_L2_NS) && looks_ahead)
            strand->foreseen = look_ahead(replay.core, strand->foreseen, next, end);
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
