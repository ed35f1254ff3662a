/* What is about to be measured, and where. */
#pragma once

#include "host/record/request.h"
#include "host/record/target.h"

/* A run with no events yet. The target's topology is read unless it is `known`. */
struct run *description_of_run(struct target *target, const struct request *request,
                               const struct topology *known, GError **error);
