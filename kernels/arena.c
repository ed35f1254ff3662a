#include "kernels/arena.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* Takes the first cache line of each allocation. */
struct arena_block {
    struct arena_block *older;
};

static size_t machine_bytes(void)
{
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    void *memory = NULL;
    size_t bytes = CACHE_LINE + count * size;
    size_t alignment = arena->pages == PAGES_DEFAULT ? CACHE_LINE : HUGE_PAGE;

    arena->bytes += count * size;
    /* Linux would grant more than it has, and kill the program when it touches the pages. */
    if (arena->bytes > machine_bytes() || posix_memalign(&memory, alignment, bytes) != 0) {
        arena->exhausted = true;
        return NULL;
    }
    if (arena->pages != PAGES_DEFAULT)
        madvise(memory, bytes, arena->pages == PAGES_HUGE ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    struct arena_block *block = memory;
    block->older = arena->newest;
    arena->newest = block;
    return (char *)memory + CACHE_LINE;
}

bool arena_check(const struct arena *arena, struct failure *failure)
{
    if (arena->exhausted)
        return failure_set(failure, "not enough memory: this problem needs %zu MiB or more",
                           arena->bytes >> 20);
    return true;
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}
