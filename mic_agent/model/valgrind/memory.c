#include "mic_agent/model/memory.h"

#include "mic_agent/model/card.h"
#include "mic_agent/model/valgrind/core.h"

/* Fresh pages cost nothing until they are touched, and most of a large block never is. */
enum { SMALLEST_MAPPED = 64 << 10 };

/* It lies just before the memory. */
struct origin {
    void *start;
    size_t size;
};

void *model_allocate(size_t size)
{
    /* Were they all to start a page, the threads' blocks would share a set of the real cache. */
    static unsigned colour;
    size_t lead = sizeof(struct origin);
    if (size >= SMALLEST_MAPPED)
        lead += (colour += 11 * LINE_SIZE) % VKI_PAGE_SIZE;
    size_t whole = lead + LINE_SIZE + size;
    void *start = whole < SMALLEST_MAPPED ? VG_(calloc)("micprof", 1, whole)
                                          : VG_(am_shadow_alloc)(VG_PGROUNDUP(whole));
    if (!start)
        VG_(out_of_memory_NORETURN)("micprof", whole);
    struct origin *memory = (void *)VG_ROUNDUP((Addr)start + lead, LINE_SIZE);
    memory[-1] = (struct origin){start, whole};
    return memory;
}

void model_free(void *memory)
{
    if (!memory)
        return;
    struct origin origin = ((struct origin *)memory)[-1];
    if (origin.size < SMALLEST_MAPPED)
        VG_(free)(origin.start);
    else
        VG_(am_munmap_valgrind)((Addr)origin.start, VG_PGROUNDUP(origin.size));
}
