/* A ring for each CPU, shared by the counters that sample there. */
#pragma once

#include <stdbool.h>

#include "mic_agent/wire.h"

/* Maps the rings, halving `*pages` until they fit the locked-memory limit. `epoll_fd` becomes
 * readable when one of them is half full. */
bool rings_map(uint32_t *pages, int epoll_fd, struct wire_failed *failure);

/* Sends what the rings hold: first mappings, forks and names, then the samples. */
void rings_drain(void);

/* The kernel announces a loss only ahead of the next record, so never one at the very end. */
void rings_report_unannounced_loss(void);
