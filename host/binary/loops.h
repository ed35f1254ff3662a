/* The loops of a function. A KNC gather loop is one access, and counts as none. */
#pragma once

#include "host/binary/code.h"

/* The innermost loop around an instruction. */
struct loop {
    uint64_t varying; /* the registers that it changes */
    uint32_t head;    /* the index of the instruction where it starts */
    uint8_t depth;    /* how many loops hold the instruction; with 0, the rest means nothing */
    bool is_head;     /* whether any loop starts at the instruction */
};

/* Finds the function's loops on first use. Thread-safe. */
struct loop loop_around(const struct code *code, uint32_t index);
