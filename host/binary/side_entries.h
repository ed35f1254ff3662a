/* Where control may enter a function's code by no edge of its flow graph. */
#pragma once

#include "host/binary/code.h"

/* A flag for each instruction: whether a jump table names it, or code that was moved out of the
 * function jumps back to it. Free with g_free. */
bool *side_entries_find(struct image *image, const struct code *code);
