/* Loops with one access to each line, and no other. The tests find them by their names. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { LINE = 64, PAGE = 4096, HUGE_PAGE = 2 << 20 };

#define APART __attribute__((noinline, used))

/* The name is in the assembly, so that the compiler cannot fold two loops into one. */
#define LINE_LOOP(name, instruction)                                                               \
    static APART void name(const char *start, long count, long stride, long passes)                \
    {                                                                                              \
        for (; passes > 0; passes--)                                                               \
            for (const char *at = start; at != start + count * stride; at += stride)               \
                __asm__ volatile(instruction " # " #name : : "r"(at) : "eax", "memory");           \
    }

#define READ "movl (%0), %%eax"
#define WRITE "movl $1, (%0)"

/* Untouched, and aligned to a huge page. */
static inline char *fresh_memory(size_t size)
{
    char *start = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start + -(uintptr_t)start % HUGE_PAGE;
}

static inline int is(const char *word, const char *name)
{
    return strcmp(word, name) == 0;
}
