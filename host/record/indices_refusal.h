/* Why index vectors cannot be read. */
#pragma once

#include "host/record/request.h"
#include "host/record/target.h"

/* Has the agent try all that reading takes, before the recording starts. */
bool indices_check(struct target *target, const struct request *request, GError **error);

/* What a burst with no vectors met with, as a static clause. */
const char *indices_obstacle(const struct wire_burst *burst);
