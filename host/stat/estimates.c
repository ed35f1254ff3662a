#include "host/stat/estimates.h"

#include <math.h>

enum { NONE = -1 };

/* A counter and the clock beside it are not read in the same instant. */
static const double WHOLE_SHARE = 0.99;

struct estimator {
    const struct agenda *agenda;
    const struct unit_sum *unit;
    struct period period;
    unsigned runs_read;
};

static double share_of(const struct estimator *estimator, unsigned slot)
{
    const struct agenda *agenda = estimator->agenda;
    const struct slot_sum *sums = estimator->unit->sums, *own = &sums[slot];
    uint64_t possible_ns = sums[agenda->slots->len + agenda_run_of(agenda, slot)].running_ns;
    if (agenda_run_of(agenda, slot) >= estimator->runs_read)
        return 0;
    if (agenda_event(agenda, slot)->source != SOURCE_PMU || !possible_ns)
        return 1;
    double share = MIN((double)own->running_ns / (double)possible_ns, 1);
    if (agenda_takes_turns(agenda) || !own->running_ns)
        return share;
    return own->running_ns == own->enabled_ns || share >= WHOLE_SHARE ||
                   term_at(agenda->terms, agenda_slot(agenda, slot)->term)->is_partial
               ? 1
               : share;
}

/* From one slot, or with NONE from all that count the event. */
static struct estimate estimate_event(const struct estimator *estimator, unsigned term, int only,
                                      bool adds_threads)
{
    const struct agenda *agenda = estimator->agenda;
    double raw = 0, shares = 0, slots = 0;
    for (unsigned slot = 0; slot < agenda->slots->len; slot++) {
        if (agenda_slot(agenda, slot)->term != term || (only != NONE && (int)slot != only))
            continue;
        raw += (double)estimator->unit->sums[slot].value *
               (adds_threads ? 1 : estimator->unit->core_shares[slot]);
        shares += share_of(estimator, slot);
        slots++;
    }

    /* Turns add up to the run, while any other counters each see all of one. */
    double times = agenda_takes_turns(agenda) ? 1 : MAX(slots, 1);
    return (struct estimate){shares > 0 ? round(raw / shares) : NAN, round(raw / times),
                             MIN(shares / times, 1), NAN};
}

static unsigned first_need(const struct term *term)
{
    unsigned index = 0;
    while (!term->needs[index])
        index++;
    return index;
}

/* Which slot of a pair counts the event, or NONE. */
static int slot_in(const struct agenda *agenda, int pair, unsigned term)
{
    for (int slot = pair; pair != NONE && slot <= pair + 1; slot++)
        if (agenda_slot(agenda, slot)->term == term)
            return slot;
    return NONE;
}

/* `values` and `estimates` hold the terms that it needs. */
static struct estimate estimate_term(const struct estimator *estimator, unsigned index, int pair,
                                     const double *values, const struct estimate *estimates)
{
    const struct agenda *agenda = estimator->agenda;
    const struct term *term = term_at(agenda->terms, index);
    struct estimate estimate = {NAN, NAN, 1, NAN};
    unsigned event = term->kind == TERM_THREAD_CYCLES ? first_need(term) : index;
    if (term->obstacle)
        return estimate;
    if (term->kind == TERM_EVENT || term->kind == TERM_THREAD_CYCLES)
        return estimate_event(estimator, event, slot_in(agenda, pair, event), event != index);
    estimate.value = term->kind == TERM_SECONDS ? estimator->period.seconds
                     : term->kind == TERM_PARAMETER
                         ? term->value
                         : formula_value(term->formula, values) + 0.0; /* never -0 */
    for (unsigned i = 0; i < index; i++)
        if (term->needs[i])
            estimate.share = MIN(estimate.share, estimates[i].share);
    return estimate;
}

/* A ratio takes both of its events from the time in which they were counted together. */
static struct estimate estimate_ratio(const struct estimator *estimator, unsigned index)
{
    const struct term *term = term_at(estimator->agenda->terms, index);
    double values[TERM_LIMIT];
    struct estimate estimates[TERM_LIMIT];
    for (unsigned i = 0; i <= index; i++) {
        values[i] = NAN;
        if (i < index && !term->needs[i])
            continue;
        estimates[i] =
            estimate_term(estimator, i, estimator->agenda->pair_of[index], values, estimates);
        values[i] = estimates[i].value;
    }
    return estimates[index];
}

static struct stat_unit *estimate_unit(const struct estimator *estimator)
{
    const struct agenda *agenda = estimator->agenda;
    struct stat_unit *unit = g_malloc0(sizeof *unit + agenda->terms->len * sizeof *unit->estimates);
    unit->id = estimator->unit->id;
    unit->end_seconds = estimator->period.end_seconds;
    unit->cpu_ns = estimator->unit->sums[agenda->slots->len].running_ns;
    double values[TERM_LIMIT];
    for (guint i = 0; i < agenda->terms->len; i++) {
        const struct term *term = term_at(agenda->terms, i);
        struct estimate *estimate = &unit->estimates[i];
        *estimate = agenda->pair_of[i] == NONE
                        ? estimate_term(estimator, i, NONE, values, unit->estimates)
                        : estimate_ratio(estimator, i);
        values[i] = estimate->value;
        estimate->is_alarming = term->threshold && formula_value(term->threshold, values) == 1;
    }
    return unit;
}

static void add_plain_units(GPtrArray *units, const struct ledger *ledger, enum grain by,
                            struct period period)
{
    g_autoptr(GPtrArray) sums = ledger_units(ledger, by);
    for (guint i = 0; i < sums->len; i++)
        g_ptr_array_add(units, estimate_unit(&(struct estimator){ledger->agenda, sums->pdata[i],
                                                                 period, ledger->runs_read}));
}

static double core_value_of(const struct stat_unit *unit, const struct ledger *ledger,
                            enum grain by, const GPtrArray *cores, unsigned term)
{
    const struct cpu *cpu = by == PER_CPU ? topology_cpu(ledger->topology, unit->id) : NULL;
    double busy = 0;
    for (guint i = 0; i < cores->len; i++) {
        const struct stat_unit *core = cores->pdata[i];
        if (cpu && core->id == cpu->core)
            return core->estimates[term].value;
        busy += core->id != WIRE_NONE && core->estimates[term].value > 0;
    }
    double value = unit->estimates[term].value;
    return by == PER_CORE ? value : by == PER_RUN ? round(value / MAX(busy, 1)) : NAN;
}

void estimates_add_units(GPtrArray *units, const struct ledger *ledger, enum grain by,
                         struct period period)
{
    guint first = units->len;
    add_plain_units(units, ledger, by, period);
    g_autoptr(GPtrArray) cores = g_ptr_array_new_with_free_func(g_free);
    for (guint term = 0; by != PER_THREAD && term < ledger->agenda->terms->len; term++) {
        const struct event *event = term_at(ledger->agenda->terms, term)->event;
        if (!event || event->scope != SCOPE_CORE)
            continue;
        if (!cores->len)
            add_plain_units(cores, ledger, PER_CORE, period);
        for (guint i = first; i < units->len; i++) {
            struct stat_unit *unit = units->pdata[i];
            unit->estimates[term].core_value = core_value_of(unit, ledger, by, cores, term);
        }
    }
}
