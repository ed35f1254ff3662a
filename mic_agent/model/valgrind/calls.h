/* The program's system calls: those that the model answers itself, and those that it watches. */
#pragma once

#include "mic_agent/model/valgrind/core.h"

enum verdict { VERDICT_GO, VERDICT_WAIT, VERDICT_DONE };

void calls_start(void);

/* Comes before Valgrind sees the call. VERDICT_DONE leaves the result in RAX. */
enum verdict calls_judge(VexGuestAMD64State *registers);
