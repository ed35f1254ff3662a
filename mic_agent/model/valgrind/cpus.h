/* Shows the program the card's CPUs in place of this machine's. */
#pragma once

#include "mic_agent/model/valgrind/core.h"

/* Returns false for a system call that is not about them. */
bool cpus_answer(uint64_t number, const uint64_t *arguments, ULong *result);
