/* Causes an exact number of page faults, all on one store. */
#pragma once

#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, PAGES_AT_ONCE = 256 };

static __attribute__((noinline)) void touch_pages(long count)
{
    volatile char *pages = mmap(NULL, PAGES_AT_ONCE * PAGE, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    madvise((void *)pages, PAGES_AT_ONCE * PAGE, MADV_NOHUGEPAGE);
    for (long i = 0; i < count; i++) {
        pages[i % PAGES_AT_ONCE * PAGE] = 1;
        if ((i + 1) % PAGES_AT_ONCE == 0)
            madvise((void *)pages, PAGES_AT_ONCE * PAGE, MADV_DONTNEED);
    }
    munmap((void *)pages, PAGES_AT_ONCE * PAGE);
}
