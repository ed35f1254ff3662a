/* Checks the way to a target, and the agent there. */
#pragma once

#include "host/doctor/checks.h"
#include "host/record/target.h"

/* NULL after a fault. */
struct target *link_check_start(struct checks *checks, const struct endpoint *endpoint,
                                const struct signals *signals);

/* Sends a file to a remote target and fetches it back. */
void link_check_speed(struct checks *checks, struct target *target, unsigned cpu_count);
