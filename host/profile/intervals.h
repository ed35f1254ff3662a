/* How far each cost could be off, through sampling and through blame's own doubts. */
#pragma once

#include "host/profile/costs.h"

/* Sets the interval, the twin and the flags in each cost. `row_of` gives each of the blame's
 * spots its cost. */
void intervals_set(const struct profile *profile, const struct blame *blame, GArray *costs,
                   const uint32_t *row_of);
