#include "mic_agent/model/timeline.h"

#include <stddef.h>

void timeline_join(struct timeline *timeline, struct strand *strand)
{
    unsigned place = timeline->count++;
    for (; place > 0 && timeline->strands[place - 1]->seat > strand->seat; place--)
        timeline->strands[place] = timeline->strands[place - 1];
    timeline->strands[place] = strand;
    timeline->turn += place <= timeline->turn;
    timeline->calm_windows = 0;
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

static struct strand *earliest(struct strand *const *strands, unsigned count)
{
    struct strand *first = strands[0];
    for (unsigned i = 1; i < count; i++)
        first = strands[i]->clock < first->clock ? strands[i] : first;
    return first;
}

/* The order of the cores' turns matters only for lines that pass between them. */
static unsigned next_window_ns(struct timeline *timeline)
{
    unsigned handovers = timeline->strands[0]->machine->card.handovers;
    bool is_calm = handovers == timeline->handovers;
    timeline->handovers = handovers;
    timeline->calm_windows = is_calm ? timeline->calm_windows + 1 : 0;
    return timeline->count > MOST_IN_SHORT_WINDOWS || timeline->calm_windows >= CALM_WINDOWS
               ? LONG_WINDOW_NS
               : SLICE_NS;
}

static void open_window(struct timeline *timeline)
{
    timeline->turn = 0;
    timeline->now = earliest(timeline->strands, timeline->count)->clock;
    timeline->window_end = timeline->now + next_window_ns(timeline);
}

/* Returns the strand that has run out of trace, or NULL at the end of the window. */
static struct strand *run_core(struct strand *const *strands, unsigned count, uint64_t window_end)
{
    for (struct strand *strand; (strand = earliest(strands, count))->clock < window_end;) {
        if (strand->next >= strand->end)
            return strand;
        uint64_t slice_end = strand->clock + SLICE_NS;
        strand_replay(strand, count > 1 && slice_end < window_end ? slice_end : window_end);
    }
    return NULL;
}

struct strand *timeline_advance(struct timeline *timeline)
{
    if (timeline->count == 1) {
        strand_replay(timeline->strands[0], UINT64_MAX);
        open_window(timeline);
    }
    for (unsigned sharers; timeline->count; timeline->turn += sharers) {
        if (timeline->turn >= timeline->count)
            open_window(timeline);
        struct strand *const *first = timeline->strands + timeline->turn;
        for (sharers = 1; timeline->turn + sharers < timeline->count; sharers++)
            if (first[sharers]->core != first[0]->core)
                break;
        struct strand *starved = run_core(first, sharers, timeline->window_end);
        if (starved)
            return starved;
    }
    return NULL;
}
