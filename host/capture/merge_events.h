/* Which events of several captures may be added up. */
#pragma once

#include "host/capture/capture.h"

/* Gives `run` the events that all captures recorded alike, `wanted` (or with NULL the first one's
 * first) among them. `indices` gets a row for each capture: its own index of each such event. */
bool merge_events(const GPtrArray *captures, const char *wanted, struct run *run,
                  uint32_t (*indices)[WIRE_EVENT_LIMIT], GError **error);
