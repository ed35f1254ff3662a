/* What went wrong in a recording, or may have: loss, damage, and counters that did not count. */
#pragma once

#include "host/analysis/profile.h"
#include "host/base/table.h"

struct loss {
    uint64_t samples;
    bool is_estimate;
};

/* Of the whole run. */
struct loss caveats_loss(const struct profile *profile);

/* An event's counter values, added up as they are. */
uint64_t caveats_counter_sum(const struct capture *capture, uint32_t event);

/* Adds the warnings; one that holds for many merged inputs stands once. True if they say where
 * samples went. */
bool caveats_warn(const struct profile *profile, struct table *table);

/* Only those of PMU events that had a counter, which stayed at zero. */
void caveats_warn_of_zeros(const struct capture *capture, struct table *table);
