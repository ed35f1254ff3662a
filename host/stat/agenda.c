#include "host/stat/agenda.h"

enum { NONE = -1, ALWAYS = -1, COUNTERS_OF_ANY_PMU = 4 };

struct drafter {
    struct agenda *agenda;
    bool is_card;
    bool is_placed[TERM_LIMIT];
    unsigned counters_taken; /* off a card, in the latest turn */
};

static bool needs_counter(const struct term *term)
{
    return term->event && !term->obstacle && term->event->source == SOURCE_PMU;
}

/* Whether the metric divides one hardware event by another, and then which those are. */
static bool is_ratio(const GPtrArray *terms, const struct term *metric, unsigned *pair)
{
    unsigned count = 0;
    for (guint i = 0; i < terms->len; i++) {
        const struct term *term = term_at(terms, i);
        if (!metric->needs[i])
            continue;
        if (term->obstacle || term->kind == TERM_SECONDS || (needs_counter(term) && count == 2))
            return false;
        if (needs_counter(term))
            pair[count++] = i;
    }
    return metric->divides && count == 2;
}

/* Places events in turns of their own, unless that takes more than `most`. */
static bool place_on_card(struct drafter *drafter, const unsigned *terms, unsigned count,
                          unsigned most, struct placement *placements)
{
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(events, term_at(drafter->agenda->terms, terms[i])->event);
    unsigned turns = events_schedule(events, placements);
    if (turns > most)
        return false;
    for (unsigned i = 0; i < count; i++)
        if (placements[i].turn != ALWAYS)
            placements[i].turn += (int)drafter->agenda->turns;
    drafter->agenda->turns += turns;
    return true;
}

/* A pair is a group, and any other event stands alone. */
static void place_for_kernel(struct drafter *drafter, const unsigned *terms, unsigned count,
                             bool is_pair, struct placement *placements)
{
    struct agenda *agenda = drafter->agenda;
    for (unsigned i = 0; i < count; i++) {
        placements[i] = (struct placement){ALWAYS, is_pair ? 0 : (int)i};
        if (!agenda->repeats || !needs_counter(term_at(agenda->terms, terms[i])))
            continue;
        if (!agenda->turns || drafter->counters_taken == COUNTERS_OF_ANY_PMU) {
            agenda->turns++;
            drafter->counters_taken = 0;
        }
        drafter->counters_taken++;
        placements[i].turn = (int)agenda->turns - 1;
    }
}

/* Returns the first of the new slots, or NONE for a pair that the counters cannot hold. */
static int add_slots(struct drafter *drafter, const unsigned *terms, unsigned count, bool is_pair)
{
    struct placement placements[TERM_LIMIT];
    if (!drafter->is_card)
        place_for_kernel(drafter, terms, count, is_pair, placements);
    else if (!place_on_card(drafter, terms, count, is_pair ? 1 : count, placements))
        return NONE;
    int first = (int)drafter->agenda->slots->len;
    for (unsigned i = 0; i < count; i++) {
        placements[i].leader += first;
        g_array_append_val(drafter->agenda->slots, ((struct slot){terms[i], placements[i]}));
        drafter->is_placed[terms[i]] = true;
    }
    return first;
}

static int find_pair(struct drafter *drafter, const unsigned *pair)
{
    const struct agenda *agenda = drafter->agenda;
    for (guint slot = 0; slot < agenda->slots->len; slot += 2)
        if (agenda_slot(agenda, slot)->term == pair[0] &&
            agenda_slot(agenda, slot + 1)->term == pair[1])
            return (int)slot;
    return add_slots(drafter, pair, 2, true);
}

struct agenda *agenda_new(GPtrArray *terms, bool is_card, bool repeats)
{
    struct agenda *agenda = g_new(struct agenda, 1);
    *agenda = (struct agenda){terms, g_array_new(false, false, sizeof(struct slot)), 0, repeats};
    struct drafter drafter = {agenda, is_card};
    for (guint i = 0; i < terms->len; i++) {
        unsigned pair[2];
        agenda->pair_of[i] =
            is_ratio(terms, term_at(terms, i), pair) ? find_pair(&drafter, pair) : NONE;
    }

    unsigned rest[TERM_LIMIT], count = 0;
    for (guint i = 0; i < terms->len; i++)
        if (term_at(terms, i)->event && !term_at(terms, i)->obstacle && !drafter.is_placed[i])
            rest[count++] = i;
    if (count)
        add_slots(&drafter, rest, count, false);
    agenda->turns = MAX(agenda->turns, 1);
    return agenda;
}

void agenda_free(struct agenda *agenda)
{
    if (agenda)
        g_array_unref(agenda->slots);
    g_free(agenda);
}

unsigned agenda_run_count(const struct agenda *agenda)
{
    return agenda->repeats ? agenda->turns : 1;
}

unsigned agenda_run_of(const struct agenda *agenda, unsigned slot)
{
    return agenda->repeats ? MAX(agenda_slot(agenda, slot)->placement.turn, 0) : 0;
}

bool agenda_takes_turns(const struct agenda *agenda)
{
    return !agenda->repeats && agenda->turns > 1;
}

GPtrArray *agenda_events(const struct agenda *agenda)
{
    GPtrArray *events = g_ptr_array_new();
    for (guint slot = 0; slot < agenda->slots->len; slot++)
        g_ptr_array_add(events, agenda_event(agenda, slot));
    return events;
}
