/* Which words an instruction takes from its sources, where the instruction alone says so. */
#pragma once

#include "host/binary/operation.h"
#include "host/binary/raw_insn.h"

/* Applies the instruction's broadcast or swizzle to its last vector source. */
void shuffles_spread(const struct raw_insn *raw, struct operand *source);

/* If it is a shuffle, turns the operation into picks from its sources. */
bool shuffles_apply(const struct raw_insn *raw, struct operation *operation);
