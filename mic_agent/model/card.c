#include "mic_agent/model/card.h"

#include "mic_agent/model/memory.h"

#define INLINE static inline __attribute__((always_inline))

enum {
    STREAM_LEAD = 4,   /* lines that the prefetcher keeps ahead */
    HINT_FILLS = 1024, /* L2 hears of running code again after so many fills */
};

/* A line's byte in the directory is the number of L2s that share it, or SOLE and the one core. */
enum { SOLE = 0x80, MODIFIED = 0x40, CORE_MASK = 0x3f };

/* The states of a way in L2. The stream prefetcher marks a line until its first use. */
enum { HOLDS_CODE = 1, STREAMS_UP = 2, STREAMS_DOWN = 4 };

struct core *card_core(struct card *card, unsigned number)
{
    if (!card->cores)
        card->cores = model_allocate(MODEL_CORE_LIMIT * sizeof *card->cores);
    struct core *core = &card->cores[number];
    card->core_count += !core->card;
    core->card = card;
    core->number = (uint8_t)number;
    return core;
}

void card_clear(struct card *card)
{
    model_free(card->cores);
    for (unsigned i = 0; i < DIRECTORY_PAGES; i++)
        model_free(card->directory[i]);
}

INLINE uint8_t *entry_of(struct card *card, uint32_t line)
{
    uint8_t **page = &card->directory[line / DIRECTORY_PAGE_LINES % DIRECTORY_PAGES];
    if (__builtin_expect(!*page, false))
        *page = model_allocate(DIRECTORY_PAGE_LINES);
    return &(*page)[line % DIRECTORY_PAGE_LINES];
}

INLINE bool is_in_l1(const struct core *core, uint32_t line)
{
    return set_match(&core->data[line % L1_SETS], line);
}

INLINE void put_in_l1(struct core *core, uint32_t line, bool is_writable)
{
    struct set *set = &core->data[line % L1_SETS];
    set_put(set, set_oldest(set), line, is_writable);
}

static void drop_from_l1s(struct core *core, uint32_t line)
{
    set_remove(&core->data[line % L1_SETS], line);
    if (set_remove(&core->code[line % L1_SETS], line))
        core->latest_code[line % L1_SETS] = 0;
}

/* L2 does not see the hits in L1, so it would take the hottest lines for the oldest. A line that
 * L1D holds therefore gets another round, unless the whole set is held. Code that has ended can lie
 * in L1I for ever, so there it is the fetches that keep a line in L2. */
INLINE unsigned choose_victim(struct core *core, struct set *set)
{
    for (unsigned spared = 0; spared < SET_WAYS; spared++) {
        unsigned way = set_oldest(set);
        uint32_t line = set->tags[way];
        if (line && is_in_l1(core, line)) {
            set_touch(set, way);
            continue;
        }
        if (line && set->states[way] & HOLDS_CODE)
            drop_from_l1s(core, line);
        return way;
    }
    drop_from_l1s(core, set->tags[set_oldest(set)]);
    return set_oldest(set);
}

INLINE void put_in_l2(struct core *core, uint32_t line, uint8_t state, uint64_t *counts)
{
    struct set *set = &core->l2[line % L2_SETS];
    unsigned way = choose_victim(core, set);
    uint32_t victim = set->tags[way];
    set_put(set, way, line, state);
    if (++core->fills % HINT_FILLS == 0)
        for (unsigned i = 0; i < L1_SETS; i++)
            core->latest_code[i] = 0;
    if (victim) {
        uint8_t *entry = entry_of(core->card, victim);
        counts[COUNT_L2_VICTIM_REQ_WITH_DATA] += *entry >= (SOLE | MODIFIED);
        *entry = (*entry - 1) & -!(*entry & SOLE);
    }
}

static void make_read_only(struct core *core, uint32_t line)
{
    struct set *set = &core->data[line % L1_SETS];
    unsigned match = set_match(set, line);
    if (match)
        set->states[set_way(match)] = false;
}

/* Brings a line that it lacks into a core's L2, to read. Returns whether another L2 had it. */
INLINE bool fill(struct core *core, uint32_t line, uint8_t state, uint64_t *counts)
{
    uint8_t *entry = entry_of(core->card, line), holders = *entry;
    const uint8_t outcomes[] = {SOLE | core->number, holders + 1, 2};
    *entry = outcomes[(holders != 0) + holders / SOLE]; /* a branch would be mispredicted */
    if (holders >= (SOLE | MODIFIED)) {
        counts[COUNT_SNP_HITM_L2]++;
        make_read_only(&core->card->cores[holders & CORE_MASK], line);
    }
    put_in_l2(core, line, state, counts);
    return holders;
}

static bool invalidate(struct core *core, uint32_t line)
{
    if (!core->card || !set_remove(&core->l2[line % L2_SETS], line))
        return false;
    drop_from_l1s(core, line);
    return true;
}

/* Takes a line from every other core. Returns whether any had it. */
INLINE bool take_over(struct core *core, uint32_t line, bool has_it, uint64_t *counts)
{
    struct card *card = core->card;
    uint8_t *entry = entry_of(card, line), holders = *entry;
    *entry = SOLE | MODIFIED | core->number;
    unsigned others = (holders & SOLE ? 1 : holders) - has_it;
    if (!others)
        return false;
    counts[COUNT_SNP_HITM_L2] += holders >= (SOLE | MODIFIED);
    for (unsigned other = holders & SOLE ? holders & CORE_MASK : 0; others; other++)
        others -= other != core->number && invalidate(&card->cores[other], line);
    return true;
}

INLINE void prefetch_ahead(struct core *core, uint32_t line, uint8_t stream, unsigned distance,
                           uint64_t *counts)
{
    uint32_t ahead = stream == STREAMS_UP ? line + distance : line - distance;
    if (ahead / PAGE_LINES == line / PAGE_LINES && !set_match(&core->l2[ahead % L2_SETS], ahead)) {
        counts[COUNT_HWP_L2MISS]++;
        fill(core, ahead, stream, counts);
    }
}

static void start_stream(struct core *core, uint32_t line, uint8_t stream, uint64_t *counts)
{
    for (unsigned distance = 1; distance <= STREAM_LEAD; distance++)
        prefetch_ahead(core, line, stream, distance, counts);
}

/* A miss beside a line of the same page that is still in L1 is taken for a stream. */
INLINE void notice_miss(struct core *core, uint32_t line, uint64_t *counts)
{
    if (!core->card->prefetches)
        return;
    if (is_in_l1(core, line - 1) && line % PAGE_LINES)
        start_stream(core, line, STREAMS_UP, counts);
    else if (is_in_l1(core, line + 1) && (line + 1) % PAGE_LINES)
        start_stream(core, line, STREAMS_DOWN, counts);
}

static void continue_stream(struct core *core, uint32_t line, uint8_t stream, uint64_t *counts)
{
    prefetch_ahead(core, line, stream, STREAM_LEAD, counts);
}

/* Whether a data access finds its line in L2. The first use of a prefetched line fetches one more.
 */
INLINE bool hits_l2(struct core *core, uint32_t line, uint64_t *counts)
{
    struct set *set = &core->l2[line % L2_SETS];
    unsigned match = set_match(set, line);
    if (!match)
        return false;
    unsigned way = set_way(match);
    set_touch(set, way);
    uint8_t stream = set->states[way] & (STREAMS_UP | STREAMS_DOWN);
    if (stream) {
        set->states[way] ^= stream;
        continue_stream(core, line, stream, counts);
    }
    return true;
}

INLINE unsigned count_fill(enum model_count from_memory, bool from_cache, uint64_t *counts)
{
    counts[from_memory + from_cache]++;
    return MEMORY_NS - from_cache * (MEMORY_NS - OTHER_L2_NS);
}

unsigned card_read(struct core *core, uint32_t line, uint64_t *counts)
{
    counts[COUNT_DATA_READ_MISS]++;
    counts[COUNT_DATA_READ_MISS_OR_WRITE_MISS]++;
    unsigned stall = L2_NS;
    if (!hits_l2(core, line, counts)) {
        stall = count_fill(COUNT_L2_DATA_READ_MISS_MEM_FILL, fill(core, line, 0, counts), counts);
        notice_miss(core, line, counts);
    }
    put_in_l1(core, line, false);
    return stall;
}

unsigned card_write(struct core *core, uint32_t line, uint64_t *counts)
{
    struct set *set = &core->data[line % L1_SETS];
    unsigned match = set_match(set, line);
    if (match) {
        set->states[set_way(match)] = true;
        set_touch(set, set_way(match));
        return take_over(core, line, true, counts) ? OTHER_L2_NS : 0;
    }

    counts[COUNT_DATA_WRITE_MISS]++;
    counts[COUNT_DATA_READ_MISS_OR_WRITE_MISS]++;
    bool has_it = hits_l2(core, line, counts);
    bool was_elsewhere = take_over(core, line, has_it, counts);
    unsigned stall = was_elsewhere ? OTHER_L2_NS : L2_NS;
    if (!has_it) {
        stall = count_fill(COUNT_L2_DATA_WRITE_MISS_MEM_FILL, was_elsewhere, counts);
        put_in_l2(core, line, 0, counts);
        notice_miss(core, line, counts);
    }
    put_in_l1(core, line, true);
    return stall;
}

unsigned card_fetch(struct core *core, uint32_t line, uint64_t *counts)
{
    struct set *set = &core->l2[line % L2_SETS];
    unsigned stall = L2_NS;
    if (set_hit(set, line))
        set->states[set_way(set_match(set, line))] |= HOLDS_CODE;
    else
        stall = count_fill(COUNT_L2_CODE_READ_MISS_MEM_FILL, fill(core, line, HOLDS_CODE, counts),
                           counts);
    core->latest_code[line % L1_SETS] = line;
    if (set_use(&core->code[line % L1_SETS], line))
        return 0;
    counts[COUNT_CODE_CACHE_MISS]++;
    return stall;
}

/* Returns whether it missed. The fill events count software prefetches, as the card's do. */
static bool prefetch(struct core *core, uint32_t line, uint64_t *counts)
{
    if (hits_l2(core, line, counts))
        return false;
    count_fill(COUNT_L2_DATA_READ_MISS_MEM_FILL, fill(core, line, 0, counts), counts);
    return true;
}

void card_prefetch_to_l1(struct core *core, uint32_t line, uint64_t *counts)
{
    counts[COUNT_L1_DATA_PF1]++;
    if (card_read_hits(core, line))
        return;
    counts[COUNT_L1_DATA_PF1_MISS]++;
    counts[COUNT_L2_DATA_PF1_MISS] += prefetch(core, line, counts);
    put_in_l1(core, line, false);
}

void card_prefetch_to_l2(struct core *core, uint32_t line, uint64_t *counts)
{
    counts[COUNT_L1_DATA_PF2]++;
    counts[COUNT_L2_DATA_PF2]++;
    counts[COUNT_L2_DATA_PF2_MISS] += prefetch(core, line, counts);
}
