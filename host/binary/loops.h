/* The loops of a function. A KNC gather loop is one access, and counts as none. */
#pragma once

#include "host/binary/code.h"

struct loops {
    uint8_t *depths;   /* for each instruction: how many loops hold it */
    uint64_t *varying; /* for each instruction: the registers that its innermost loop changes */
    bool *is_head;     /* for each instruction: whether a loop starts there */
    uint32_t *heads;   /* for each instruction in a loop: where the innermost one starts */
};

struct loops *loops_find(const struct code *code);
void loops_free(struct loops *loops);
DEFINE_AUTO(loops)
