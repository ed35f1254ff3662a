/* Which spots are one site, instruction, line or function. */
#pragma once

#include "host/profile/costs.h"

/* An array with a struct cost for each group, by image and then by place; only their spots and
 * places are set. `group_of` gets each spot's index in it. */
GArray *grouping_apply(const struct spots *spots, enum grouping grouping, enum event_cause cause,
                       uint32_t *group_of);
