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

struct transfers *transfers_new(void);
void transfers_free(struct transfers *transfers);
DEFINE_AUTO(transfers)

/* Notes where a function calls and jumps to. Only such functions are known as callers, so add the
 * hottest first. */
void transfers_add_function(struct transfers *transfers, struct image *image,
                            const struct code *code);

/* Replaces the content of `arrivals`. */
void transfers_into(struct transfers *transfers, struct point point, GArray *arrivals);

/* The chance that an instruction is followed by code that is not known, as after an indirect call.
 */
float transfers_chance_of_leaving(struct transfers *transfers, struct point point);

/* The guessed chance of one of an instruction's edges within its function. */
float transfers_chance_within(const struct code *code, uint32_t from, uint32_t to);
