/* Has the agent open its counters and run its command. */
#pragma once

#include "host/record/origins.h"
#include "host/record/request.h"
#include "host/record/target.h"

/* Readies the command, or the card for what the command will offload. */
bool start_prepare(struct target *target, const struct request *request, struct origins *origins,
                   GError **error);

/* `events` are those that the counters refer to, or NULL if there are none. */
bool start_agent(struct target *target, const struct request *request, const GPtrArray *events,
                 const struct wire_start *start, struct wire_started *started, GError **error);
