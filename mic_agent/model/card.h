/* The card's caches: L1I, L1D and an inclusive L2 for each core, kept coherent by a directory.
 *
 * An access adds to `counts`, an array by enum model_count, and returns the ns for which it stalls
 * its thread. The stalls only decide how threads interleave, and the time axis. */
#pragma once

#include "mic_agent/model/set.h"
#include "mic_agent/model/settings.h"

#define INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), false)

enum {
    LINE_SIZE = 64,
    PAGE_LINES = 4096 / LINE_SIZE,
    L1_SETS = L1_SIZE / LINE_SIZE / SET_WAYS,
    L2_SETS = L2_SIZE / LINE_SIZE / SET_WAYS,
    DIRECTORY_PAGE_LINES = 1 << 20,
    DIRECTORY_PAGES = 1 << 11,
};

_Static_assert(L1_SETS == SET_STATE + 1 && PAGE_LINES == SET_STATE + 1, "a tag is a page");

enum { INSTRUCTION_NS = 2, L2_NS = 20, OTHER_L2_NS = 250, MEMORY_NS = 300 };

/* The state of a line in L1D that may be written without more ado. */
enum { WRITABLE = 1 };

struct core {
    struct set data[L1_SETS];
    struct set code[L1_SETS];
    struct set l2[L2_SETS];
    uint32_t latest_code[L1_SETS]; /* the most recent line of each set, or 0 for unknown */
    struct card *card;
    uint32_t fills;
    uint8_t number;
};

/* It starts as zeroes, but for `prefetches`. */
struct card {
    bool prefetches;
    unsigned core_count; /* in use */
    unsigned handovers;  /* times that a write by one core met the use of its line by another */
    struct core *cores;  /* MODEL_CORE_LIMIT; one that is not in use has no card */
    uint8_t *directory[DIRECTORY_PAGES];
};

/* Valgrind keeps a program below 128 GiB; anything above shares its lines with what lies there. */
static inline uint32_t line_of(uint64_t address)
{
    return (uint32_t)(address / LINE_SIZE) | 1U << 31;
}

static inline unsigned directory_page_of(uint32_t line)
{
    return line / DIRECTORY_PAGE_LINES % DIRECTORY_PAGES;
}

static inline struct set *data_set(struct core *core, uint32_t line)
{
    return &core->data[line % L1_SETS];
}

static inline struct set *l2_set(struct core *core, uint32_t line)
{
    return &core->l2[line % L2_SETS];
}

/* Makes the core at its first use. */
struct core *card_core(struct card *card, unsigned number);
void card_clear(struct card *card);

/* Has the real cache fetch what a miss of this line would need. Were it not inlined first, gcc
 * would drop the call as having no effect. */
INLINE void card_foresee(const struct core *core, uint32_t line)
{
    const uint8_t *page = core->card->directory[directory_page_of(line)];
    __builtin_prefetch(&core->l2[line % L2_SETS]);
    __builtin_prefetch(page ? page + line % DIRECTORY_PAGE_LINES : (const void *)core);
}

/* Most accesses end in one of these. Where it is false, the function of that name below follows. */

static inline bool card_read_hits(struct core *core, uint32_t line)
{
    struct set *set = data_set(core, line);
    return set_is_latest(set, line) || set_hit(set, line);
}

static inline bool card_write_hits(struct core *core, uint32_t line)
{
    struct set *set = data_set(core, line);
    uint32_t entry = set_entry(line, WRITABLE);
    return set->ways[0] == entry || (set_hit(set, line) && set->ways[0] == entry);
}

static inline bool card_fetch_hits(struct core *core, uint32_t line)
{
    return core->latest_code[line % L1_SETS] == line;
}

unsigned card_read(struct core *core, uint32_t line, uint64_t *counts);
unsigned card_write(struct core *core, uint32_t line, uint64_t *counts);
unsigned card_fetch(struct core *core, uint32_t line, uint64_t *counts);

/* Reads those of the lines that `chosen` has a bit for, hits and all. They need no line_of. */
unsigned card_gather(struct core *core, const uint32_t *lines, uint32_t chosen, uint64_t *counts);

/* Software prefetches, which stall nothing. */
void card_prefetch_to_l1(struct core *core, uint32_t line, uint64_t *counts);
void card_prefetch_to_l2(struct core *core, uint32_t line, uint64_t *counts);
