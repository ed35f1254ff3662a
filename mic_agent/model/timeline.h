/* Replays the strands that are running side by side. The cores take turns for a window of model
 * time each, and within it a core's threads take turns for a slice each. */
#pragma once

#include "mic_agent/model/strand.h"

/* A window is one slice, unless there are so many strands that switching would be most of the work,
 * or no line has passed between cores for CALM_WINDOWS. */
enum { SLICE_NS = 2048, LONG_WINDOW_NS = 16 * SLICE_NS, MOST_IN_SHORT_WINDOWS = 16 };
enum { CALM_WINDOWS = 64 };

/* It starts as zeroes. */
struct timeline {
    uint64_t now, window_end; /* no strand's clock is earlier than `now` */
    unsigned count, turn;
    unsigned handovers,
        calm_windows; /* the card's count at the last window, and since it changed */
    struct strand *strands[MODEL_THREAD_LIMIT]; /* by their seat */
};

/* Its clock moves up to the present. */
void timeline_join(struct timeline *timeline, struct strand *strand);
void timeline_leave(struct timeline *timeline, struct strand *strand);

/* Replays until the strand whose turn it is has no trace left, and returns it. NULL if there are no
 * strands. */
struct strand *timeline_advance(struct timeline *timeline);
