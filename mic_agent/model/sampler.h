/* Takes a sample at each period of a strand's counts, and lets it skid if the probe asks. */
#pragma once

#include "mic_agent/model/strand.h"

void sampler_start(struct strand *strand);

static inline bool sampler_is_due(const struct strand *strand)
{
    const struct model_probe *probes = strand->machine->settings.probes;
    for (uint32_t left = strand->watched; left; left &= left - 1)
        if (strand->counts[probes[__builtin_ctz(left)].count] >= strand->due[__builtin_ctz(left)])
            return true;
    return false;
}

/* Samples what the step has just caused. */
void sampler_fire(struct strand *strand, const struct segment *segment, const struct step *step);

/* Samples the instructions of a segment that has just been counted. */
void sampler_fire_instructions(struct strand *strand, const struct segment *segment);

/* Lands what has drifted into the segment that is about to be replayed. */
void sampler_land(struct strand *strand, const struct segment *segment);

/* For a thread that runs no further: what still drifts lands on the latest cause. */
void sampler_stop(struct strand *strand);
