/* Control flow between instructions, through calls and returns as well as within functions. */
#pragma once

#include "host/binary/code.h"

/* An instruction. */
struct point {
    struct image *image;
    const struct code *code;
    uint32_t index;
};

static inline const struct insn *point_insn(struct point point)
{
    return &point.code->insns[point.index];
}

/* A way into an instruction, and the chance that its source takes it, guessed from the code. */
struct arrival {
    struct point from;
    float chance;
};

struct transfers;

/* Notes where some functions call and jump to. Only those are known as callers, so give the hottest
 * first. `callers` holds a struct point in each, and may name one twice. The result never changes,
 * so threads can share it. */
struct transfers *transfers_new(const GArray *callers);
void transfers_free(struct transfers *transfers);
DEFINE_AUTO(transfers)

/* Calls `visit` with each way into an instruction. */
void transfers_into(const struct transfers *transfers, struct point point,
                    void (*visit)(struct arrival arrival, void *context), void *context);

/* The chance that an instruction is followed by code that is not known, as after an indirect call.
 */
float transfers_chance_of_leaving(const struct transfers *transfers, struct point point);

/* The guessed chance of one of an instruction's edges within its function. */
float transfers_chance_within(const struct code *code, uint32_t from, uint32_t to);
