#include "host/stat/showing.h"

#include <math.h>

#include "host/base/rounding.h"
#include "host/base/text.h"
#include "host/warnings/provenance.h"

enum { FEW_COLUMNS = 8 };

static bool is_shown(const struct stat_result *result, const struct term *term, enum grain by)
{
    if (term->metric && term->metric->needs_cores && (by == PER_THREAD || by == PER_CPU))
        return term->wish == WISH_METRIC;
    return term->wish >= WISH_GROUP || !terms_missing(result->terms, term);
}

GArray *showing_terms(const struct stat_result *result, enum grain by)
{
    GArray *shown = g_array_new(false, false, sizeof(unsigned));
    for (enum term_kind kind = TERM_EVENT; kind <= TERM_METRIC; kind++)
        for (unsigned i = 0; i < result->terms->len; i++)
            if (term_at(result->terms, i)->kind == kind &&
                is_shown(result, term_at(result->terms, i), by))
                g_array_append_val(shown, i);
    return shown;
}

GArray *showing_columns(const struct stat_result *result, enum grain by)
{
    GArray *shown = showing_terms(result, by);
    bool is_crowded = shown->len > FEW_COLUMNS + 1 || processor_is_knc(&result->processor);
    bool has_metric = false, has_chosen = false;
    for (guint i = 0; i < shown->len; i++)
        has_chosen |=
            term_at(result->terms, g_array_index(shown, unsigned, i))->wish == WISH_METRIC;
    for (guint i = shown->len; i-- > 0;) {
        const struct term *term = term_at(result->terms, g_array_index(shown, unsigned, i));
        has_metric |= term->kind == TERM_METRIC;
        bool is_input = term->kind == TERM_EVENT && has_metric && term->wish < WISH_EVENT;
        bool is_unasked = term->kind == TERM_METRIC && has_chosen && term->wish == WISH_NONE;
        if ((is_input && is_crowded) || is_unasked)
            g_array_remove_index(shown, i);
    }
    return shown;
}

static bool is_count(const struct term *term)
{
    return term->kind == TERM_EVENT || (term->metric && term->metric->form == AS_COUNT);
}

static struct cell rounded(enum cell_type type, double value)
{
    return cell_integer(type, rounding_down(round(value)), true);
}

struct cell showing_data_cell(const struct term *term, double value)
{
    return is_count(term) && value >= 0 ? rounded(CELL_COUNT, value)
                                        : cell_real(CELL_REAL, value, !isnan(value));
}

struct cell showing_text_cell(const struct term *term, double value)
{
    if (!(value >= 0))
        return showing_data_cell(term, value);
    if (term->kind == TERM_SECONDS)
        return rounded(CELL_DURATION, value * 1e9);
    if (term->event && term->event->source == SOURCE_TIMER)
        return rounded(CELL_DURATION, value);
    if (term->metric && term->metric->form == AS_SHARE)
        return cell_real(CELL_FINE_SHARE, value, true);
    return value >= 1000 && value < 1e15 ? rounded(CELL_COUNT, value)
                                         : showing_data_cell(term, value);
}

const char *showing_kind(const struct stat_result *result, const struct term *term)
{
    return term->kind == TERM_METRIC ? "metric"
           : result->is_model        ? event_source_name(SOURCE_MODEL)
           : term->kind == TERM_SECONDS
               ? event_source_name(SOURCE_TIMER)
               : event_source_name(term->event ? term->event->source : SOURCE_PMU);
}

const char *showing_status(const struct term *term, const struct estimate *estimate)
{
    if (isnan(estimate->value))
        return term->kind == TERM_EVENT && !term->obstacle ? "not counted" : "not available";
    return estimate->share < 1 ? "scaled" : "exact";
}

const char *showing_meaning(const struct term *term)
{
    if (term->event)
        return term->event->source == SOURCE_TIMER ? "Time on a CPU" : term->event->description;
    return term->kind == TERM_SECONDS ? "Elapsed in one run"
           : term->metric             ? term->metric->reading
                                      : term->text;
}

char *showing_obstacle(const struct stat_result *result, const struct term *term)
{
    const struct term *missing = terms_missing(result->terms, term);
    if (missing == term)
        return g_strdup_printf("not available: %s", term->obstacle);
    return missing ? g_strdup_printf("not available: it needs %s, but %s", missing->name,
                                     missing->obstacle)
                   : NULL;
}

/* The first event that the PMU counted, or else the first of all; or NULL. */
static const struct term *leading_event(const struct stat_result *result)
{
    const struct term *first = NULL;
    for (guint i = 0; i < result->terms->len; i++) {
        const struct term *term = term_at(result->terms, i);
        if (term->event && !term->obstacle && term->event->source == SOURCE_PMU)
            return term;
        first = first || !term->event || term->obstacle ? first : term;
    }
    return first;
}

static void add_heading(const struct stat_result *result, const char *subject, struct table *table)
{
    const struct run *run = result->run;
    unsigned cpus = run->topology->cpus->len, cores = run->topology->core_count;
    g_autofree char *kind = result->is_model
                                ? g_strdup(provenance_source_phrase(SOURCE_MODEL))
                                : g_strdup_printf("%u CPU%s, %u core%s", cpus, text_plural(cpus),
                                                  cores, text_plural(cores));
    g_autofree char *abridged = text_abridged(subject);
    table_remark(table, REMARK_HEADING, "%s: on %s (%s)", abridged, run->host, kind);
    if (result->is_complete && agenda_run_count(result->agenda) > 1)
        table_remark(table, REMARK_HEADING, "The events were counted over %u runs.",
                     agenda_run_count(result->agenda));
}

void showing_origin(const struct stat_result *result, const char *subject, bool is_complete,
                    struct table *table)
{
    const struct run *run = result->run;
    const struct term *event = leading_event(result);
    table_origin(table, showing_kind(result, event ?: term_at(result->terms, 0)),
                 event ? event->name : NULL, is_complete);
    table_fact(table, "command", cell_text(subject), false);
    table_fact(table, "host", cell_text(run->host), false);
    table_fact(table, "turns", cell_count(result->agenda->turns), false);
    add_heading(result, subject, table);
    for (guint i = 0; i < run->notices->len; i++)
        table_remark(table, REMARK_WARNING, "%s", (const char *)run->notices->pdata[i]);
}

void showing_scaling(const struct stat_result *result, bool is_scaled, struct table *table)
{
    if (agenda_takes_turns(result->agenda))
        table_remark(table, REMARK_WARNING,
                     "The events took %u turns on the two counters, so their counts are scaled "
                     "estimates; --runs counts them exactly.",
                     result->agenda->turns);
    else if (is_scaled)
        table_remark(table, REMARK_WARNING,
                     "Some events were counted for only part of the time, so their counts are "
                     "scaled estimates%s.",
                     result->agenda->repeats || result->by == PER_THREAD
                         ? ""
                         : "; --runs counts fewer at a time");
}
