#include "host/stat/stat_table.h"

#include <math.h>

#include "host/base/text.h"
#include "host/calibration/pricing.h"
#include "host/calibration/store.h"
#include "host/stat/showing.h"

enum { STEADY_WIDTH = 14 }; /* holds a count below 100,000,000,000 */

static const struct column unit_columns[] = {
    [PER_THREAD] = {"tid", "TID"}, [PER_CPU] = {"cpu", "CPU"}, [PER_CORE] = {"core", "CORE"}};

static void put_unit(struct table *table, const struct stat_result *result,
                     const struct stat_unit *unit)
{
    bool is_known = unit->id != WIRE_NONE;
    const struct cpu *cpu = topology_cpu(result->run->topology, unit->id);
    struct figure time;
    g_snprintf(time.chars, sizeof time.chars, "%9.3f", unit->end_seconds);
    if (result->has_intervals)
        TABLE_PUT(table, {{"time"}, cell_real(CELL_REAL, unit->end_seconds, true)},
                  {{.title = "  SECONDS"}, cell_text(time.chars)});
    if (result->by != PER_RUN)
        TABLE_PUT(table, {unit_columns[result->by], cell_integer(CELL_ID, unit->id, is_known)});
    if (result->by == PER_THREAD)
        TABLE_PUT(table,
                  {{"thread", "THREAD", CUT_END},
                   cell_text(g_hash_table_lookup(result->names, GINT_TO_POINTER(unit->id)))});
    if (result->by == PER_CPU)
        TABLE_PUT(table, {unit_columns[PER_CORE], cell_integer(CELL_ID, cpu ? cpu->core : 0, cpu)});
}

static void warn_of_gaps(const struct stat_result *result, const GArray *shown, struct table *table)
{
    bool is_scaled = false, is_uncounted = false;
    for (guint i = 0; i < shown->len; i++) {
        unsigned index = g_array_index(shown, unsigned, i);
        const struct term *term = term_at(result->terms, index);
        double share = result->total->estimates[index].share;
        is_scaled |= term->kind == TERM_EVENT && share > 0 && share < 1;
        is_uncounted |= term->kind == TERM_EVENT && share == 0;
    }
    if (!result->is_complete)
        table_remark(table, REMARK_WARNING, "The count is incomplete: %s.",
                     agenda_run_count(result->agenda) > 1 ? "not all of the runs were made"
                                                          : "the run was cut off");
    else if (is_uncounted)
        table_remark(table, REMARK_WARNING, "Some events were not counted: %s.",
                     agenda_takes_turns(result->agenda)
                         ? "the run ended before their turn"
                         : "another profiler holds the counters, or they do not work");
    showing_scaling(result, is_scaled, table);
}

static const char *threshold_source(const struct metric *metric)
{
    return metric->is_verified ? "Intel's threshold" : "a rule of thumb";
}

static void add_costs(const struct stat_result *result, struct table *table)
{
    g_autoptr(GArray) events = g_array_new(false, false, sizeof(struct counted));
    for (guint i = 0; i < result->terms->len; i++) {
        const struct term *term = term_at(result->terms, i);
        struct counted counted = {term->name, result->total->estimates[i].value};
        if (term->event && term->event->source == SOURCE_PMU && !isnan(counted.count))
            g_array_append_val(events, counted);
    }
    AUTO(calibration) *calibration = store_find(result->run->machine_id);
    pricing_describe(calibration, (const struct counted *)events->data, events->len,
                     (double)result->total->cpu_ns, table);
}

static void add_remarks(const struct stat_result *result, struct table *table)
{
    g_autoptr(GArray) shown = showing_terms(result, PER_RUN);
    showing_origin(result, result->run->subject, result->is_complete, table);
    if (!result->total) /* an interval has ended, and the run goes on */
        return;
    table_fact(table, "runs", cell_count(agenda_run_count(result->agenda)), false);
    warn_of_gaps(result, shown, table);
    add_costs(result, table);
    for (guint i = 0; i < result->terms->len; i++) {
        const struct metric *metric = term_at(result->terms, i)->metric;
        if (result->total->estimates[i].is_alarming)
            table_remark(table, REMARK_FINDING, "%s (%s). %s", metric->threshold,
                         threshold_source(metric), metric->advice);
    }
}

static void put_data(struct table *table, const struct stat_result *result,
                     const struct stat_unit *unit, const struct term *term,
                     const struct estimate *estimate)
{
    bool is_event = term->kind == TERM_EVENT;
    put_unit(table, result, unit);
    TABLE_PUT(table, {{"name"}, cell_text(term->name)},
              {{"value"}, showing_data_cell(term, estimate->value)},
              {{"kind"}, cell_text(showing_kind(result, term))},
              {{"status"}, cell_text(showing_status(term, estimate))},
              {{"scaled"}, cell_flag(estimate->share < 1 && !isnan(estimate->value))},
              {{"counted_share"},
               cell_real(CELL_SHARE, estimate->share, !terms_missing(result->terms, term))},
              {{"raw"}, showing_data_cell(term, is_event ? estimate->raw : NAN)},
              {{"core_value"}, showing_data_cell(term, estimate->core_value)},
              {{"formula"}, cell_text(term->text)});
    table_end_row(table);
}

struct table *stat_table_of_data(const struct stat_result *result)
{
    struct table *table = table_new();
    g_autoptr(GArray) shown = showing_terms(result, result->by);
    add_remarks(result, table);
    put_data(table, result, &(struct stat_unit){0}, &(struct term){0}, &(struct estimate){0});
    for (guint i = 0; i < result->units->len; i++) {
        const struct stat_unit *unit = result->units->pdata[i];
        for (guint k = 0; k < shown->len; k++) {
            unsigned index = g_array_index(shown, unsigned, k);
            put_data(table, result, unit, term_at(result->terms, index), &unit->estimates[index]);
        }
    }
    return table;
}

static char *explain_absence(const struct stat_result *result, const struct term *term,
                             const struct estimate *estimate)
{
    const char *status = showing_status(term, estimate);
    if (terms_missing(result->terms, term))
        return showing_obstacle(result, term);
    if (term->kind == TERM_EVENT)
        return g_strdup(status);
    return g_strdup_printf("%s: %s", status,
                           estimate->share == 0 ? "one of its events was not counted"
                                                : "a division by zero, or no finite result");
}

static char *reading_of(const struct stat_result *result, const struct term *term,
                        const struct estimate *estimate)
{
    if (isnan(estimate->value))
        return explain_absence(result, term, estimate);
    if (!isnan(estimate->core_value))
        return g_strdup_printf("Each core once; %s for each that ran",
                               text_count((uint64_t)estimate->core_value).chars);
    return g_strdup(showing_meaning(term));
}

static void put_total(struct table *table, const struct stat_result *result, bool has_scaled,
                      const struct term *term, const struct estimate *estimate)
{
    g_autofree char *reading = reading_of(result, term, estimate);
    bool is_scaled = estimate->share < 1 && !isnan(estimate->value);
    TABLE_PUT(table, {{.title = "NAME"}, cell_text(term->name)},
              {{.title = "VALUE"}, showing_text_cell(term, estimate->value)},
              {{.title = has_scaled ? "SCALED FROM" : NULL},
               cell_real(CELL_SHARE, estimate->share, is_scaled)},
              {{.title = "READING", .cut = CUT_WRAP}, cell_text(reading)});
    table_end_row(table);
}

struct table *stat_table_of_totals(const struct stat_result *result)
{
    struct table *table = table_new();
    g_autoptr(GArray) shown = showing_terms(result, PER_RUN);
    const struct estimate *estimates = result->total->estimates;
    bool has_scaled = false;
    for (guint i = 0; i < result->terms->len; i++)
        has_scaled |= estimates[i].share > 0 && estimates[i].share < 1;
    add_remarks(result, table);
    put_total(table, result, has_scaled, &(struct term){0}, &(struct estimate){0});
    for (guint i = 0; i < shown->len; i++) {
        unsigned index = g_array_index(shown, unsigned, i);
        put_total(table, result, has_scaled, term_at(result->terms, index), &estimates[index]);
    }
    return table;
}

/* With no unit, the columns. */
static void put_columns(struct table *table, const struct stat_result *result, const GArray *shown,
                        const struct stat_unit *unit)
{
    put_unit(table, result, unit ?: &(struct stat_unit){0});
    for (guint i = 0; i < shown->len; i++) {
        unsigned index = g_array_index(shown, unsigned, i);
        const struct term *term = term_at(result->terms, index);
        if (term->kind == TERM_SECONDS)
            continue;
        int width = result->has_intervals ? MAX(STEADY_WIDTH, (int)strlen(term->name) + 1) : 0;
        g_autofree char *title = g_strdup_printf("%*s", width, term->name);
        TABLE_PUT(table, {{.title = g_string_chunk_insert_const(table->strings, title)},
                          showing_text_cell(term, unit ? unit->estimates[index].value : NAN)});
    }
    table_end_row(table);
}

/* The row for no thread or CPU may have nothing to show. */
static bool is_blank(const struct stat_result *result, const GArray *shown,
                     const struct stat_unit *unit)
{
    for (guint i = 0; i < shown->len; i++) {
        unsigned index = g_array_index(shown, unsigned, i);
        if (term_at(result->terms, index)->kind != TERM_SECONDS &&
            !isnan(unit->estimates[index].value))
            return false;
    }
    return result->by != PER_RUN && unit->id == WIRE_NONE;
}

struct table *stat_table_of_units(const struct stat_result *result)
{
    struct table *table = table_new();
    g_autoptr(GArray) shown = showing_columns(result, result->by);
    put_columns(table, result, shown, NULL);
    for (guint i = 0; i < result->units->len; i++)
        if (!is_blank(result, shown, result->units->pdata[i]))
            put_columns(table, result, shown, result->units->pdata[i]);
    return table;
}

static void put_metric(struct table *table, const char *processor, const struct metric *metric)
{
    g_autofree char *threshold =
        metric->threshold
            ? g_strdup_printf("; look if %s (%s)", metric->threshold, threshold_source(metric))
            : NULL;
    g_autofree char *meaning =
        g_strconcat(metric->reading ?: "", ": ", metric->formula ?: "", threshold, NULL);
    TABLE_PUT(table, {{"name", "NAME"}, cell_text(metric->name)},
              {{"processor", "FOR"}, cell_text(processor)},
              {{"groups", "GROUPS"}, cell_text(metric->groups)},
              {{"formula"}, cell_text(metric->formula)}, {{"reading"}, cell_text(metric->reading)},
              {{"threshold"}, cell_text(metric->threshold)},
              {{"rule_of_thumb"}, cell_integer(CELL_FLAG, !metric->is_verified, metric->threshold)},
              {{NULL, "MEANING", CUT_WRAP}, cell_text(meaning)});
    table_end_row(table);
}

struct table *stat_table_of_metrics(void)
{
    struct table *table = table_new();
    table_origin(table, NULL, NULL, true);
    put_metric(table, NULL, &(struct metric){0});
    for (const struct metric *metric = metrics_of(processor_knc()); metric->name; metric++)
        put_metric(table, "knc", metric);
    for (const struct metric *metric = metrics_of(&(struct processor){0}); metric->name; metric++)
        put_metric(table, "others", metric);
    return table;
}
