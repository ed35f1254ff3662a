#include "mic_agent/model/card.h"

#include "mic_agent/model/memory.h"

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

/* For a line that some L2 has had. */
INLINE uint8_t *known_entry_of(struct card *card, uint32_t line)
{
    return &card->directory[directory_page_of(line)][line % DIRECTORY_PAGE_LINES];
}

INLINE uint8_t *entry_of(struct card *card, uint32_t line)
{
    if (RARELY(!card->directory[directory_page_of(line)]))
        card->directory[directory_page_of(line)] = model_allocate(DIRECTORY_PAGE_LINES);
    return known_entry_of(card, line);
}

INLINE bool is_in_l1(struct core *core, uint32_t line)
{
    return set_match(data_set(core, line), line);
}

INLINE void put_in_l1(struct core *core, uint32_t line, unsigned state)
{
    set_put(data_set(core, line), SET_OLDEST, set_entry(line, state));
}

static void drop_from_l1s(struct core *core, uint32_t line)
{
    set_remove(data_set(core, line), line);
    if (set_remove(&core->code[line % L1_SETS], line))
        core->latest_code[line % L1_SETS] = 0;
}

/* The line that L2 would drop next to make room for this one. */
INLINE uint32_t oldest_beside(struct core *core, uint32_t line)
{
    return set_entry(l2_set(core, line)->ways[SET_OLDEST], line & SET_STATE);
}

/* L2 does not see the hits in L1, so it would take the hottest lines for the oldest. A line that
 * L1D holds therefore gets another round, unless the whole set is held. Code that has ended can lie
 * in L1I for ever, so there it is the fetches that keep a line in L2. */
static __attribute__((noinline)) void free_oldest_from_l1s(struct core *core, uint32_t line)
{
    struct set *set = l2_set(core, line);
    for (unsigned spared = 0; spared < SET_WAYS; spared++) {
        if (!set->ways[SET_OLDEST])
            return;
        if (!is_in_l1(core, oldest_beside(core, line)))
            break;
        set_put(set, SET_OLDEST, set->ways[SET_OLDEST]);
    }
    drop_from_l1s(core, oldest_beside(core, line));
}

INLINE void put_in_l2(struct core *core, uint32_t line, unsigned state, uint64_t *counts)
{
    struct set *set = l2_set(core, line);
    uint32_t oldest = set->ways[SET_OLDEST];
    if (oldest && RARELY(oldest & HOLDS_CODE || set_match(data_set(core, line), oldest)))
        free_oldest_from_l1s(core, line);
    if (set->ways[SET_OLDEST]) {
        uint8_t *entry = known_entry_of(core->card, oldest_beside(core, line)), holders = *entry;
        *entry = (holders - 1) & -!(holders & SOLE);
        counts[COUNT_L2_VICTIM_REQ_WITH_DATA] += holders >= (SOLE | MODIFIED);
    }
    set_put(set, SET_OLDEST, set_entry(line, state));
    if (RARELY(++core->fills % HINT_FILLS == 0))
        for (unsigned i = 0; i < L1_SETS; i++)
            core->latest_code[i] = 0;
}

static void make_read_only(struct core *core, uint32_t line)
{
    struct set *set = data_set(core, line);
    unsigned match = set_match(set, line);
    if (match)
        set->ways[set_way(match)] &= ~WRITABLE;
}

/* Brings a line that it lacks into a core's L2, to read. Returns whether another L2 had it. */
INLINE bool fill(struct core *core, uint32_t line, uint8_t state, uint64_t *counts)
{
    uint8_t *entry = entry_of(core->card, line), holders = *entry;
    /* Branches would be mispredicted. */
    unsigned sharers = (holders & -!(holders & SOLE)) + holders / SOLE + 1;
    *entry = sharers ^ ((1 ^ SOLE ^ core->number) & -!holders);
    if (RARELY(holders >= (SOLE | MODIFIED))) {
        core->card->handovers++;
        counts[COUNT_SNP_HITM_L2]++;
        make_read_only(&core->card->cores[holders & CORE_MASK], line);
    }
    put_in_l2(core, line, state, counts);
    return holders;
}

static bool invalidate(struct core *core, uint32_t line)
{
    if (!core->card || !set_remove(l2_set(core, line), line))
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
    card->handovers++;
    counts[COUNT_SNP_HITM_L2] += holders >= (SOLE | MODIFIED);
    for (unsigned other = holders & SOLE ? holders & CORE_MASK : 0; others; other++)
        others -= other != core->number && invalidate(&card->cores[other], line);
    return true;
}

INLINE void prefetch_ahead(struct core *core, uint32_t line, uint8_t stream, unsigned distance,
                           uint64_t *counts)
{
    uint32_t ahead = stream == STREAMS_UP ? line + distance : line - distance;
    if (ahead / PAGE_LINES == line / PAGE_LINES && !set_match(l2_set(core, ahead), ahead)) {
        counts[COUNT_HWP_L2MISS]++;
        fill(core, ahead, stream, counts);
    }
}

static __attribute__((noinline)) void start_stream(struct core *core, uint32_t line,
                                                   uint64_t *counts)
{
    uint8_t stream = is_in_l1(core, line - 1) && line % PAGE_LINES         ? STREAMS_UP
                     : is_in_l1(core, line + 1) && (line + 1) % PAGE_LINES ? STREAMS_DOWN
                                                                           : 0;
    for (unsigned distance = 1; stream && distance <= STREAM_LEAD; distance++)
        prefetch_ahead(core, line, stream, distance, counts);
}

/* A miss beside a line of the same page that is still in L1 is taken for a stream. The lines of a
 * page all have one tag. */
INLINE void notice_miss(struct core *core, uint32_t line, uint64_t *counts)
{
    if (RARELY(set_either_holds(data_set(core, line - 1), data_set(core, line + 1), line)) &&
        core->card->prefetches)
        start_stream(core, line, counts);
}

static void continue_stream(struct core *core, uint32_t line, uint8_t stream, uint64_t *counts)
{
    prefetch_ahead(core, line, stream, STREAM_LEAD, counts);
}

/* Whether a data access finds its line in L2. The first use of a prefetched line fetches one more.
 */
INLINE bool hits_l2(struct core *core, uint32_t line, uint64_t *counts)
{
    struct set *set = l2_set(core, line);
    unsigned match = set_match(set, line);
    if (!match)
        return false;
    unsigned way = set_way(match);
    uint8_t stream = set->ways[way] & (STREAMS_UP | STREAMS_DOWN);
    set_put(set, way, set->ways[way] ^ stream);
    if (stream)
        continue_stream(core, line, stream, counts);
    return true;
}

INLINE unsigned count_fill(enum model_count from_memory, bool from_cache, uint64_t *counts)
{
    counts[from_memory + from_cache]++;
    return MEMORY_NS - from_cache * (MEMORY_NS - OTHER_L2_NS);
}

INLINE unsigned read_missing(struct core *core, uint32_t line, uint64_t *counts)
{
    counts[COUNT_DATA_READ_MISS]++;
    counts[COUNT_DATA_READ_MISS_OR_WRITE_MISS]++;
    unsigned stall = L2_NS;
    if (!hits_l2(core, line, counts)) {
        stall = count_fill(COUNT_L2_DATA_READ_MISS_MEM_FILL, fill(core, line, 0, counts), counts);
        notice_miss(core, line, counts);
    }
    put_in_l1(core, line, 0);
    return stall;
}

unsigned card_read(struct core *core, uint32_t line, uint64_t *counts)
{
    return read_missing(core, line, counts);
}

unsigned card_gather(struct core *core, const uint32_t *lines, uint32_t chosen, uint64_t *counts)
{
    unsigned stall = 0;
    for (; chosen; chosen &= chosen - 1) {
        uint32_t line = line_of((uint64_t)lines[__builtin_ctz(chosen)] * LINE_SIZE);
        if (!set_hit(data_set(core, line), line))
            stall += read_missing(core, line, counts);
    }
    return stall;
}

unsigned card_write(struct core *core, uint32_t line, uint64_t *counts)
{
    struct set *set = data_set(core, line);
    if (set_is_latest(set, line)) {
        set_put(set, 0, set_entry(line, WRITABLE));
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
    put_in_l1(core, line, WRITABLE);
    return stall;
}

unsigned card_fetch(struct core *core, uint32_t line, uint64_t *counts)
{
    struct set *set = l2_set(core, line);
    unsigned stall = L2_NS;
    if (set_hit(set, line))
        set->ways[0] |= HOLDS_CODE;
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
    put_in_l1(core, line, 0);
}

void card_prefetch_to_l2(struct core *core, uint32_t line, uint64_t *counts)
{
    counts[COUNT_L1_DATA_PF2]++;
    counts[COUNT_L2_DATA_PF2]++;
    counts[COUNT_L2_DATA_PF2_MISS] += prefetch(core, line, counts);
}
