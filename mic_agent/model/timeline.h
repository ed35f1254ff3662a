/* Replays the strands that are running side by side, a short window of model time for each in turn.
 */
#pragma once

#include "mic_agent/model/strand.h"

enum { WINDOW_NS = 2048 };

/* It starts as zeroes. */
struct timeline {
    uint64_t now; /* no strand's clock is earlier */
    unsigned count, turn;
    struct strand *strands[MODEL_THREAD_LIMIT]; /* by their index */
};

/* Its clock moves up to the present. */
void timeline_join(struct timeline *timeline, struct strand *strand);
void timeline_leave(struct timeline *timeline, struct strand *strand);

/* Replays until the strand whose turn it is has no trace left, and returns it. NULL if there are no
 * strands. */
struct strand *timeline_advance(struct timeline *timeline);
