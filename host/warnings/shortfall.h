/* Checks the samples of the whole run against the counter's own total. */
#pragma once

#include "host/base/table.h"
#include "host/profile/profile.h"

struct yield {
    struct tally sampled;
    uint64_t counted, lost_samples;
};

/* Warns, and gives true, if they fall well short of the count even with those that were lost.
 * If they far exceed it, it only warns. `index` is that of the event. */
bool shortfall_warn(const struct capture *capture, uint32_t index, struct yield yield,
                    struct table *table);
