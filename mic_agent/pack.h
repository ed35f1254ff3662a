/* Packs the samples of a ring for the wire. */
#pragma once

#include "mic_agent/ring.h"

/* Samples near this time keep their exact stamps, so that rounding cannot move them across it. */
void pack_keep_order_at(uint64_t time);

/* Sends the samples from ring->tail to ring->horizon, and moves the tail there. While the link is
 * far behind, it reports them as lost instead. */
void pack_samples(struct ring *ring, uint64_t sample_type);
