/* When a local agent is killed, what its command has started goes to micprof, which ends it. */
#pragma once

#include "host/record/channel.h"

struct orphans;

/* Call before the agent starts. NULL if micprof has children already, whose orphans could not be
 * told from the command's. */
struct orphans *orphans_new(const char *own_agent);

/* Accepts NULL. */
void orphans_adopt(const struct orphans *orphans);

/* Ends them if the agent's channel has broken, and frees. Either may be NULL. */
void orphans_finish(struct orphans *orphans, struct channel *channel);
