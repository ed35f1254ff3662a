/* The loops around a function's gathers. */
#pragma once

#include "host/binary/code.h"

struct gather_loop {
    uint64_t head;   /* the address of the innermost loop; 0 outside any */
    uint64_t test;   /* that of the last branch out of it, which has the line of its `for`; or 0 */
    bool prefetches; /* it, or a loop next to it in the nest, prefetches through loaded indices */
};

struct gather_loops;

struct gather_loops *gather_loops_find(const struct code *code);
void gather_loops_free(struct gather_loops *all);
DEFINE_AUTO(gather_loops)

struct gather_loop gather_loops_around(const struct gather_loops *all, uint32_t index);
