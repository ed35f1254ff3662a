/* What went wrong in a recording, or may have: loss, damage, and counters that did not count. */
#pragma once

#include "host/base/table.h"
#include "host/profile/profile.h"

/* Adds the warnings; one that holds for many merged inputs stands once. True if they say where
 * samples went. */
bool caveats_warn(const struct profile *profile, struct table *table);

/* Only those of PMU events that had a counter, which stayed at zero. */
void caveats_warn_of_zeros(const struct capture *capture, struct table *table);
