#include "events_knc/schedule.h"

#include "events_knc/knc.h"

enum { NONE = -1 };

/* The events that are still without a partner. A restricted one runs on counter 0 alone. */
struct unpaired {
    unsigned restricted, flexible;
};

static unsigned counters_of(const GPtrArray *events, int index)
{
    const struct event *event = events->pdata[index];
    return event->counters;
}

static bool is_restricted(const GPtrArray *events, int index)
{
    return counters_of(events, index) == KNC_COUNTER_0;
}

static unsigned turns_needed(struct unpaired left)
{
    return MAX(left.restricted, (left.restricted + left.flexible + 1) / 2);
}

static struct unpaired without(struct unpaired left, const GPtrArray *events, int index)
{
    if (is_restricted(events, index))
        left.restricted--;
    else
        left.flexible--;
    return left;
}

/* Events of one ratio are listed side by side, and are best counted at the same time. */
static void pair_neighbours(const GPtrArray *events, int *partners)
{
    struct unpaired left = {0};
    for (int i = 0; i < (int)events->len; i++) {
        left.restricted += is_restricted(events, i);
        left.flexible += counters_of(events, i) == KNC_EITHER_COUNTER;
    }
    int previous = NONE;
    for (int i = 0; i < (int)events->len; i++) {
        if (!counters_of(events, i))
            continue;
        if (previous != NONE && !(is_restricted(events, previous) && is_restricted(events, i))) {
            struct unpaired rest = without(without(left, events, previous), events, i);
            if (turns_needed(rest) < turns_needed(left)) {
                partners[previous] = i;
                partners[i] = previous;
                left = rest;
                previous = NONE;
                continue;
            }
        }
        previous = i;
    }
}

/* Gives each single event that has these counters the next single flexible one. */
static void pair_rest(const GPtrArray *events, unsigned counters, int *partners)
{
    int count = events->len, other = 0;
    for (int i = 0; i < count; i++) {
        if (partners[i] != NONE || counters_of(events, i) != counters)
            continue;
        while (other < count && (other == i || partners[other] != NONE ||
                                 counters_of(events, other) != KNC_EITHER_COUNTER))
            other++;
        if (other == count)
            return;
        partners[i] = other;
        partners[other] = i;
    }
}

unsigned events_schedule(const GPtrArray *events, struct placement *placements)
{
    int count = events->len, turns = 0;
    g_autofree int *partners = g_new(int, count);
    for (int i = 0; i < count; i++)
        partners[i] = NONE;
    pair_neighbours(events, partners);
    pair_rest(events, KNC_COUNTER_0, partners);
    pair_rest(events, KNC_EITHER_COUNTER, partners);

    /* The kernel gives counter 0 to the first event of a group, unless it knows that the second
     * needs it. A pair fills the PMU; a single event must shut others out to be sure of being
     * first. */
    for (int i = 0; i < count; i++) {
        int partner = partners[i];
        if (!counters_of(events, i)) {
            placements[i] = (struct placement){.turn = -1, .leader = i};
        } else if (partner == NONE) {
            placements[i] =
                (struct placement){turns++, i, knc_kernel_may_misplace(events->pdata[i])};
        } else if (partner > i) {
            int leader = is_restricted(events, partner) ? partner : i;
            placements[i] = placements[partner] = (struct placement){turns++, leader, false};
        }
    }
    return turns;
}
