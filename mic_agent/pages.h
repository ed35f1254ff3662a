/* The size of the pages that hold a program's data. */
#pragma once

#include "mic_agent/wire.h"

/* Fills in `mapped_kb` and `huge_kb` for the mapping around an address. */
void pages_look_up(int tid, uint64_t address, struct wire_burst *burst);
