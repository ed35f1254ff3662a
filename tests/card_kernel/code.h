/* A program's images in memory, and the addresses at which it is found. */
#pragma once

#include "tests/card_kernel/card.h"

/* Places the code of one of the program's images. False if the file has none. */
bool code_map(struct program *program, unsigned index);

uint64_t code_address(const struct program *program, unsigned kind, int mode);
