/* The arrays of one workload, freed together. */
#pragma once

#include "kernels/failure.h"

enum pages { PAGES_DEFAULT, PAGES_SMALL, PAGES_HUGE };

/* Start from all zeros, but for `pages`. */
struct arena {
    struct arena_block *newest;
    size_t bytes;
    enum pages pages; /* asked for, which the system may not grant */
    bool exhausted;
};

/* Gives uninitialised memory that starts on a cache line, or NULL once the arena would outgrow
 * the machine's memory. Allocate everything, then ask arena_check. */
void *arena_allocate(struct arena *arena, size_t count, size_t size);
bool arena_check(const struct arena *arena, struct failure *failure);
void arena_free(struct arena *arena);
