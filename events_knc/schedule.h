/* Places events on KNC's two counters. Those that do not fit together take turns. */
#pragma once

#include "events_knc/event.h"

struct placement {
    int turn;       /* from 0; -1 for an event that needs no counter and always runs */
    int leader;     /* index of the event that leads its perf group; its own if it does */
    bool exclusive; /* the leader must keep other groups off the PMU */
};

/* Fills one placement for each event, in as few turns as possible, and returns their number.
 * Opening each leader and then its sibling puts every event on a counter that it allows.
 * A leader may come later in the list than its sibling. */
unsigned events_schedule(const GPtrArray *events, struct placement *placements);
