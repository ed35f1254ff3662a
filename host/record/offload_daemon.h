/* The card's offload daemon, which starts a process there for each offloading program. */
#pragma once

#include "host/record/target.h"

/* Fails, with the remedy, unless the daemon runs and the agent may sample what it starts. */
bool offload_daemon_check(struct target *target, GError **error);
