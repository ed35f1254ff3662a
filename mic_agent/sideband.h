/* The records of a ring that are not samples: mappings, forks, names, losses and throttling. */
#pragma once

#include "mic_agent/ring.h"

/* Reports those from ring->scanned up to `head`. */
void sideband_scan(struct ring *ring, uint64_t head, uint64_t sample_type);
