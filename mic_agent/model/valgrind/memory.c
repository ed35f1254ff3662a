#include "mic_agent/model/memory.h"

#include "mic_agent/model/valgrind/core.h"

/* Fresh pages cost nothing until they are touched, and most of a large block never is. */
enum { ALIGNMENT = 64, SMALLEST_MAPPED = 64 << 10 };

/* It lies just before the memory. */
struct origin {
    void *start;
    size_t size;
};

void *model_allocate(size_t size)
{
    size += ALIGNMENT + sizeof(struct origin);
    void *start = size < SMALLEST_MAPPED ? VG_(calloc)("micprof", 1, size)
                                         : VG_(am_shadow_alloc)(VG_PGROUNDUP(size));
    if (!start)
        VG_(out_of_memory_NORETURN)("micprof", size);
    struct origin *memory = (void *)VG_ROUNDUP((Addr)start + sizeof *memory, ALIGNMENT);
    memory[-1] = (struct origin){start, size};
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
