#include "mic_agent/model/timeline.h"

#include <stddef.h>

void timeline_join(struct timeline *timeline, struct strand *strand)
{
    unsigned place = timeline->count++;
    for (; place > 0 && timeline->strands[place - 1]->index > strand->index; place--)
        timeline->strands[place] = timeline->strands[place - 1];
    timeline->strands[place] = strand;
    timeline->turn += place <= timeline->turn;
    if (strand->clock < timeline->now)
        strand->clock = timeline->now;
}

void timeline_leave(struct timeline *timeline, struct strand *strand)
{
    unsigned place = 0;
    while (timeline->strands[place] != strand)
        place++;
    timeline->turn -= place < timeline->turn;
    for (timeline->count--; place < timeline->count; place++)
        timeline->strands[place] = timeline->strands[place + 1];
}

static void open_window(struct timeline *timeline)
{
    timeline->turn = 0;
    timeline->now = UINT64_MAX;
    for (unsigned i = 0; i < timeline->count; i++)
        if (timeline->strands[i]->clock < timeline->now)
            timeline->now = timeline->strands[i]->clock;
}

struct strand *timeline_advance(struct timeline *timeline)
{
    if (timeline->count == 1) {
        strand_replay(timeline->strands[0], UINT64_MAX);
        open_window(timeline);
    }
    for (; timeline->count; timeline->turn++) {
        if (timeline->turn >= timeline->count)
            open_window(timeline);
        struct strand *strand = timeline->strands[timeline->turn];
        strand_replay(strand, timeline->now + WINDOW_NS);
        if (strand->clock < timeline->now + WINDOW_NS)
            return strand;
    }
    return NULL;
}
