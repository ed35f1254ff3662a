/* Checks the samples of the whole run against the counter's own total. */
#pragma once

#include "host/analysis/profile.h"
#include "host/base/table.h"

/* Warns, and gives true, if they fall well short of `counted` even with those that were lost. */
bool shortfall_warn(const struct profile *profile, uint64_t counted, uint64_t lost_samples,
                    struct table *table);
