#include "host/base/heap.h"

#include <limits.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20,
    LARGEST_FROM_HEAP = 32 << 20, /* the most that glibc allows */
    STEP = LARGEST_FROM_HEAP - HUGE_PAGE,
    MAIN_STEPS = 8,
    THREAD_STEPS = 2, /* glibc gives threads heaps of 64 MiB */
};

static bool is_prepared;

/* The addresses stay with the heap, and take memory only once they are used. */
static void reserve_huge_pages(int steps)
{
    char *starts[MAIN_STEPS];
    for (int i = 0; i < steps; i++)
        if ((starts[i] = malloc(STEP)))
            madvise(starts[i] - (uintptr_t)starts[i] % getpagesize(), STEP, MADV_HUGEPAGE);
    for (int i = 0; i < steps; i++)
        free(starts[i]);
}

void heap_prepare_for_analysis(void)
{
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_MMAP_THRESHOLD, LARGEST_FROM_HEAP);
    reserve_huge_pages(MAIN_STEPS);
    is_prepared = true;
}

void heap_prepare_thread(void)
{
    if (is_prepared)
        reserve_huge_pages(THREAD_STEPS);
}
