/* The short-lived tasks that read index vectors, one for each burst. */
#pragma once

#include <stdbool.h>

#include "mic_agent/wire.h"

/* Tells the host whether a process can be read or, for pid 0, a command that is yet to be launched.
 * Comes once, before any visit. */
void tracers_rehearse(int pid);

bool tracers_are_wanted(void);

void tracers_visit(const struct wire_visit *visit);

/* Sends the host the bursts that are over. */
void tracers_collect(void);
