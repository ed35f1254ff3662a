/* Words the kernel's refusals: what was refused, why, and what to do. Both give false. */
#pragma once

#include "host/record/request.h"
#include "host/record/target.h"

/* `event` is NULL for one of micprof's own. */
bool failure_of_open(struct target *target, const struct request *request,
                     const struct event *event, int number, GError **error);

bool failure_of_start(struct target *target, const struct request *request, const GPtrArray *events,
                      const struct wire_failed *failed, GError **error);
