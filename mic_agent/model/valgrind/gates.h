/* Calls from the instrumented code, ahead of the instructions that concern more than one thread. A
 * gate that must wait leaves with Ijk_Yield for its own instruction, and so comes again. */
#pragma once

#include "mic_agent/model/valgrind/core.h"

void gate_atomic(IRSB *block, Addr address);
void gate_pause(IRSB *block);
void gate_system_call(IRSB *block, Addr address, Addr next);

/* For an instruction that Valgrind cannot run. */
void gate_unknown(IRSB *block, Addr address, bool is_avx512);
