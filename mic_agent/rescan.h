/* A full ring drops mappings along with samples, so afterwards they are read from /proc. */
#pragma once

#include <stdint.h>

/* Otherwise it is the followed processes, and their descendants. */
void rescan_include_all(void);

/* Mappings that are found may hold from this time on, by the records' clock. */
void rescan_request(uint64_t time);

/* Call before a round's samples are sent. It takes a fiftieth of the agent's time at most. */
void rescan_if_due(void);
