/* Which counters a count opens, which of them run together, and when. */
#pragma once

#include "events_knc/schedule.h"
#include "host/stat/terms.h"

/* One counter. An event that is in several ratios has one beside each of its partners. */
struct slot {
    unsigned term;
    struct placement placement; /* its leader is a slot */
};

struct agenda {
    GPtrArray *terms;
    GArray *slots;
    unsigned turns; /* at least 1 */
    bool repeats;   /* each turn is a run of its own */

    /* For a ratio of two events, the first of the two slots that count them together; or -1. */
    int pair_of[TERM_LIMIT];
};

/* Borrows the terms, and leaves out those with an obstacle. Any kernel but a card's shares the
 * counters out by itself. */
struct agenda *agenda_new(GPtrArray *terms, bool is_card, bool repeats);
void agenda_free(struct agenda *agenda);
DEFINE_AUTO(agenda)

static inline struct slot *agenda_slot(const struct agenda *agenda, unsigned index)
{
    return &g_array_index(agenda->slots, struct slot, index);
}

static inline struct event *agenda_event(const struct agenda *agenda, unsigned slot)
{
    return term_at(agenda->terms, agenda_slot(agenda, slot)->term)->event;
}

unsigned agenda_run_count(const struct agenda *agenda);
unsigned agenda_run_of(const struct agenda *agenda, unsigned slot);

/* Whether the agent switches between the counters during a run. */
bool agenda_takes_turns(const struct agenda *agenda);

/* The event of each slot. The array borrows them. */
GPtrArray *agenda_events(const struct agenda *agenda);
