/* The arrays of one workload, freed together. */
#pragma once

#include "kernels/failure.h"

/* Start from all zeros. */
struct arena {
    struct arena_block *newest;
    size_t bytes;
    bool exhausted;
};

/* Gives uninitialised memory that starts on a cache line, or NULL once the arena would outgrow
 * the machine's memory. Allocate everything, then ask arena_check. */
void *arena_allocate(struct arena *arena, size_t count, size_t size);
bool arena_check(const struct arena *arena, struct failure *failure);
void arena_free(struct arena *arena);
