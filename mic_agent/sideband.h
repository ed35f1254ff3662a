/* The records of a ring that are not samples: mappings, forks, names, losses and throttling. */
#pragma once

#include "mic_agent/ring.h"

/* Both look from ring->scanned up to ring->head. */

/* Follows the children of followed processes. True if there were new ones. */
bool sideband_follow_children(const struct ring *ring);

void sideband_scan(struct ring *ring, uint64_t sample_type);

/* Whether a scan has met any such record since the last call. */
bool sideband_take_news(void);
