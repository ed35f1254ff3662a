/* The size of the pages that hold a program's data. */
#pragma once

#include "mic_agent/wire.h"

/* Answers the visit's question about its data_address. The kernel walks through the process's
 * pages for that, at about 10 ms a GB. */
void pages_look_up(const struct wire_visit *visit, struct wire_burst *burst);
