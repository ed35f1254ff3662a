/* The vector registers of a thread that ptrace has stopped. */
#pragma once

#include <stdbool.h>

#include "mic_agent/wire.h"

/* Asks the processor where it saves them. Once, before registers_read. */
void registers_locate(void);

/* `words` are the thread's general registers. */
bool registers_read(int tid, const uint64_t *words, const struct wire_operand *operand,
                    struct wire_vector *vector);
