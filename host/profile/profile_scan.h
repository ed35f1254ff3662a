/* The passes over a capture's samples: the one that fills a profile, and later ones. */
#pragma once

#include "host/profile/profile.h"

/* Adds the blocks that the profile has not seen yet, by its query, breakdown and bins. */
void profile_scan(struct profile *profile);

/* Kept samples of a thread on a CPU, in a time bin, at one of the profile's locations. */
struct placed_sample {
    int32_t tid, cpu;
    uint32_t bin, location;
    uint64_t events;
};

/* Reads the samples again, for sums that need the whole profile first. Without `bins`, only threads
 * are told apart. The calls come in the same order each time, but may come from other threads. */
void profile_revisit(const struct profile *profile, const struct time_bins *bins,
                     void (*visit)(const struct placed_sample *sample, void *context),
                     void *context);
