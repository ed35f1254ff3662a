/* A core's data TLBs. The first level has 64 entries for 4 KiB pages and 8 for 2 MiB pages. The
 * second has 64 for 2 MiB each: a large page, or the table of that many small ones. */
#pragma once

#include "mic_agent/model/card.h"

enum { TLB_SETS = 64 / SET_WAYS, HUGE_PAGE_SIZE = 2 << 20, HUGE_FRAMES = 1 << 16 };
enum { FRAME_LINES = HUGE_PAGE_SIZE / LINE_SIZE };

struct tlb {
    struct set small[TLB_SETS], huge, second[TLB_SETS];
};

/* Which 2 MiB frames of a process are one page. */
struct page_sizes {
    bool is_huge[HUGE_FRAMES];
};

/* Only the frames that lie wholly in the range become huge; all that it touches become small. */
static inline void page_sizes_set(struct page_sizes *sizes, uint64_t start, uint64_t size,
                                  bool is_huge)
{
    uint64_t first = (start + (is_huge ? HUGE_PAGE_SIZE - 1 : 0)) / HUGE_PAGE_SIZE;
    uint64_t end = (start + size + (is_huge ? 0 : HUGE_PAGE_SIZE - 1)) / HUGE_PAGE_SIZE;
    for (uint64_t frame = first; frame < end && frame < first + HUGE_FRAMES; frame++)
        sizes->is_huge[frame % HUGE_FRAMES] = is_huge;
}

static inline bool page_sizes_is_huge(const struct page_sizes *sizes, uint32_t line)
{
    return sizes->is_huge[line / FRAME_LINES % HUGE_FRAMES];
}

static inline void tlb_translate(struct tlb *tlb, const struct page_sizes *sizes, uint32_t line,
                                 uint64_t *counts)
{
    uint32_t page = line / PAGE_LINES, frame = line / FRAME_LINES;
    if (page_sizes_is_huge(sizes, line) ? set_use(&tlb->huge, frame * FRAME_LINES)
                                        : set_use(&tlb->small[page % TLB_SETS], line))
        return;
    counts[COUNT_DATA_PAGE_WALK]++;
    counts[COUNT_LONG_DATA_PAGE_WALK] +=
        !set_use(&tlb->second[frame % TLB_SETS], frame * FRAME_LINES);
}
