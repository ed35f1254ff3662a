#include "host/analysis/provenance.h"

#include <math.h>

#include "host/analysis/loads.h"
#include "host/analysis/shortfall.h"
#include "host/analysis/statistics.h"
#include "host/analysis/wording.h"

enum { FEW_SAMPLES = 400, SUBJECT_WIDTH = 100 };

struct loss {
    uint64_t samples;
    bool is_estimate;
};

static uint64_t counter_sum(const struct capture *capture, uint32_t event)
{
    uint64_t sum = capture->events[event].total_without_cpu;
    for (guint i = 0; capture->events[event].has_total && i < capture->run->topology->cpus->len;
         i++)
        sum += capture->events[event].total.by_cpu[i];
    return sum;
}

/* Each thread of a core reads the same core-level count. */
static uint64_t counter_sum_over_cores(const struct capture *capture, uint32_t event)
{
    const struct topology *topology = capture->run->topology;
    g_autofree uint64_t *by_core = g_new0(uint64_t, topology->core_count + 1);
    uint64_t sum = 0;
    for (guint i = 0; i < topology->cpus->len; i++) {
        uint64_t *core = &by_core[g_array_index(topology->cpus, struct cpu, i).core];
        uint64_t larger = MAX(*core, capture->events[event].total.by_cpu[i]);
        sum += larger - *core;
        *core = larger;
    }
    return sum;
}

bool provenance_count(const struct capture *capture, uint32_t event, int cpu, uint64_t *count)
{
    double share = profile_running_share(capture, event);
    if (!capture->events[event].has_total || share == 0)
        return false;
    if (cpu != NO_ID)
        *count = capture->events[event].total.by_cpu[cpu];
    else if (capture->run->events[event].scope == SCOPE_CORE)
        *count = counter_sum_over_cores(capture, event);
    else
        *count = counter_sum(capture, event);
    if (share < 1)
        *count = (uint64_t)fmin((double)*count / share, 0x1p63);
    return true;
}

/* The kernel counts lost records without saying whose they were, and never those at the very end.
 * The counter's total makes up for both. */
static struct loss loss_of(const struct profile *profile)
{
    const struct capture *capture = profile->capture;
    const struct capture_event *event = &capture->events[profile->event_index];
    if (!capture->lost_records && !capture->has_unannounced_loss)
        return (struct loss){0};

    uint64_t period = profile->event->period;
    uint64_t due = period ? counter_sum(capture, profile->event_index) / period : 0;
    uint64_t missing = due > event->samples ? due - event->samples : 0;
    if (period == 1 && event->has_total)
        return (struct loss){missing, false};

    uint64_t all_samples = 0;
    for (unsigned i = 0; i < capture->run->event_count; i++)
        all_samples += capture->events[i].samples;
    struct loss loss = {capture->lost_records, all_samples != event->samples};
    if (loss.is_estimate)
        loss.samples = (uint64_t)((long double)loss.samples * event->samples / all_samples);
    if (capture->has_unannounced_loss)
        loss = (struct loss){MAX(loss.samples, missing), true};
    return loss;
}

static const char *source_phrase(enum event_source source)
{
    static const char *const phrases[] = {[SOURCE_PMU] = "PMU",
                                          [SOURCE_TIMER] = "timer",
                                          [SOURCE_SOFTWARE] = "software",
                                          [SOURCE_MODEL] = "a model, not a measurement",
                                          [SOURCE_IMPORT] = "imported"};
    return phrases[source];
}

/* For a core-level event, the sum of the cores' own figures. */
static uint64_t headline_total(const struct profile *profile)
{
    if (profile->event->scope != SCOPE_CORE)
        return profile->total.events;
    g_autoptr(GArray) cores = loads_by(profile, UNIT_CORE);
    uint64_t sum = 0;
    for (guint i = 0; i < cores->len; i++)
        sum += g_array_index(cores, struct load, i).largest_cpu;
    return sum;
}

/* What ran, and as much of where and for how long as the input tells. */
static void add_origin(const struct capture *capture, struct table *table)
{
    const struct run *run = capture->run;
    g_autoptr(GString) line = g_string_new(NULL);
    if (*run->subject)
        g_string_printf(line, "%.*s%s: ", SUBJECT_WIDTH, run->subject,
                        strlen(run->subject) > SUBJECT_WIDTH ? "..." : "");
    if (capture->kind == CAPTURE_TABLE)
        g_string_append_printf(line, "imported from the table %s", capture->imported_from);
    else if (capture->kind == CAPTURE_PERF)
        g_string_append_printf(line, "imported from %s, where perf sampled%s",
                               capture->imported_from, capture->lacks_times ? "" : " ");
    if (!capture->lacks_times)
        g_string_append(line, capture->duration_ns
                                  ? text_duration((double)capture->duration_ns).chars
                                  : "started");
    if (*run->host)
        g_string_append_printf(line, " on %s", run->host);
    table_remark(table, REMARK_HEADING, "%s", line->str);
}

static const char *sample_comment(const struct profile *profile, struct loss loss)
{
    const struct capture *capture = profile->capture;
    if (capture->events[profile->event_index].has_inferred_samples)
        return ", a number inferred from the counts' common divisor";
    bool is_whole = capture->kind != CAPTURE_TABLE && capture_is_complete(capture);
    return is_whole && !loss.samples ? ", none lost" : "";
}

static const char *time_phrase(const struct run_event *event)
{
    if (event->source != SOURCE_TIMER)
        return "";
    return event->omits_kernel ? " of user CPU time"
           : event->omits_user ? " of kernel CPU time"
                               : " of CPU time";
}

static void add_headings(const struct profile *profile, struct loss loss, struct table *table)
{
    const struct capture *capture = profile->capture;
    const struct run *run = capture->run;
    const struct run_event *event = profile->event;
    add_origin(capture, table);
    g_autofree char *amount =
        profile->total.samples
            ? g_strdup_printf(
                  "%s%s%s in %s", wording_amount(event, (double)headline_total(profile)).chars,
                  time_phrase(event), event->scope == SCOPE_CORE ? ", each core taken once," : "",
                  text_count(profile->total.samples).chars)
            : g_strdup("no");
    table_remark(table, REMARK_HEADING, "%s (%s): %s sample%s%s%s", event->name,
                 source_phrase(event->source), amount, text_plural(profile->total.samples),
                 profile->is_filtered ? " after filtering" : "", sample_comment(profile, loss));

    for (uint32_t i = 0; i < run->event_count; i++) {
        uint64_t count;
        if (i == profile->event_index)
            continue;
        if (run->events[i].sampled)
            table_remark(table, REMARK_HEADING, "Also sampled: -e %s", run->events[i].name);
        else
            table_remark(table, REMARK_HEADING, "%s, counted beside it: %s", run->events[i].name,
                         provenance_count(capture, i, NO_ID, &count) ? text_count(count).chars
                                                                     : "not counted");
    }
}

static void warn_of_gaps(const struct capture *capture, struct loss loss, uint64_t samples,
                         struct table *table)
{
    if (capture->damaged_bytes)
        table_remark(table, REMARK_WARNING,
                     "The capture is damaged: %s bytes, from offset %s on, were left out.",
                     text_count(capture->damaged_bytes).chars,
                     text_count(capture->first_damage).chars);
    else if (!capture->has_end)
        table_remark(table, REMARK_WARNING,
                     "The capture is incomplete: the recording is still running, or ended early.");
    if (loss.samples)
        table_remark(table, REMARK_WARNING,
                     "%s%s samples (%s) were lost and are in no figure here. Record with a longer "
                     "period (-c) or larger rings (-m).",
                     loss.is_estimate ? "An estimated " : "", text_count(loss.samples).chars,
                     text_percent((double)loss.samples / (double)(loss.samples + samples)).chars);
}

static void warn_of_counter(const struct profile *profile, struct table *table)
{
    const struct capture *capture = profile->capture;
    const struct capture_event *tallied = &capture->events[profile->event_index];
    const struct run_event *event = profile->event;
    double share = profile_running_share(capture, profile->event_index);
    uint64_t counted = counter_sum(capture, profile->event_index);
    if (share == 0)
        table_remark(table, REMARK_WARNING, "%s was not counted: it never got a counter.",
                     event->name);
    else if (share < 1)
        table_remark(table, REMARK_WARNING,
                     "%s had a counter for %s of the time, and its figures are scaled up to match.",
                     event->name, text_percent(share).chars);
    else if (event->source == SOURCE_PMU && tallied->has_total && !counted)
        table_remark(table, REMARK_WARNING,
                     "The counter stayed at zero: it may not work on this machine.");

    if (!tallied->throttles)
        return;
    g_autofree char *extent =
        counted && event->period
            ? g_strdup_printf(": the samples stand for %s of the counter's %s",
                              wording_amount(event, (double)tallied->samples * event->period).chars,
                              wording_amount(event, (double)counted).chars)
            : g_strdup("");
    table_remark(
        table, REMARK_WARNING,
        "The kernel throttled the sampling %s time%s, so the figures are too low%s. Record "
        "with a longer period (-c).",
        text_count(tallied->throttles).chars, text_plural(tallied->throttles), extent);
}

static void warn_of_column(const struct profile *profile, struct table *table)
{
    const struct capture_event *event = &profile->capture->events[profile->event_index];
    if (event->has_assumed_cause)
        table_remark(table, REMARK_WARNING,
                     "'%s' is no event that micprof knows, and is taken for data reads that "
                     "missed. To change that, head the column with the event's name.",
                     profile->event->name);
    if (event->is_in_samples)
        table_remark(table, REMARK_WARNING,
                     "The table gives only samples of %s, so the figures are samples, not events.",
                     profile->event->name);
}

static bool warn_of_refusals(const struct capture *capture, struct table *table)
{
    const char *first = NULL;
    uint64_t count = 0;
    for (uint32_t i = 0;
         !capture->run->watches_cpus && capture->kind == CAPTURE_OWN && i < capture->threads.count;
         i++) {
        const struct capture_thread *thread = numbering_value(&capture->threads, i);
        if (thread->was_refused && !count++)
            first = thread->name;
    }
    if (!count)
        return false;
    g_autofree char *others =
        count > 1 ? g_strdup_printf(" and %s more", text_count(count - 1).chars) : NULL;
    table_remark(
        table, REMARK_WARNING,
        "The kernel would not let %s%s be sampled, as it will not for a program that is setuid, "
        "setgid or not readable. That work, and that of any children, is in no figure here. "
        "Run a plain, readable copy, or record as root with -a.",
        first, others ?: "");
    return true;
}

/* With `is_explained`, another warning says where samples went. */
static void warn_of_few_samples(const struct profile *profile, bool is_explained,
                                struct table *table)
{
    uint64_t samples = profile->total.samples;
    bool is_table = profile->capture->kind == CAPTURE_TABLE;
    if (is_explained && !samples && !profile->is_filtered)
        return;
    if (!samples)
        table_remark(table, REMARK_WARNING, "There are no samples%s.",
                     profile->is_filtered ? " that pass the filters"
                     : is_table           ? " in this column"
                                          : ": the run was too short, or the event too rare");
    else if (samples < FEW_SAMPLES && profile->event->period != 1)
        table_remark(table, REMARK_WARNING,
                     "With only %s sample%s, shares are uncertain by up to %.0f points.%s",
                     text_count(samples).chars, text_plural(samples),
                     100 * (statistics_share_interval(0.5, samples).high - 0.5),
                     is_table ? "" : " Run for longer, or sample more often (-F, -c).");
}

void provenance_describe(const struct profile *profile, struct table *table)
{
    const struct capture *capture = profile->capture;
    const struct run *run = capture->run;
    const struct run_event *event = profile->event;
    struct loss loss = loss_of(profile);
    uint64_t counted = 0;
    bool has_count = provenance_count(capture, profile->event_index, NO_ID, &counted);
    enum event_source source = capture->kind == CAPTURE_OWN ? event->source : SOURCE_IMPORT;

    table_fact(table, "source", cell_text(event_source_name(source)), true);
    table_fact(table, "event", cell_text(event->name), true);
    table_fact(table, "lost", cell_count(loss.samples), true);
    table_fact(table, "complete", cell_flag(capture_is_complete(capture)), true);
    table_fact(table, "samples", cell_count(profile->total.samples), false);
    table_fact(table, "samples_inferred",
               cell_flag(capture->events[profile->event_index].has_inferred_samples), false);
    table_fact(table, "total", cell_count(profile->total.events), false);
    table_fact(table, "unit", cell_text(event->source == SOURCE_TIMER ? "ns" : "events"), false);
    table_fact(table, "period", cell_integer(CELL_COUNT, event->period, event->period), false);
    table_fact(table, "counted", cell_integer(CELL_COUNT, counted, has_count), false);
    table_fact(table, "running_share",
               cell_real(CELL_SHARE, profile_running_share(capture, profile->event_index), true),
               false);
    table_fact(table, "lost_is_estimate", cell_flag(loss.is_estimate), false);
    table_fact(table, "throttles", cell_count(capture->events[profile->event_index].throttles),
               false);
    table_fact(table, "seconds",
               cell_real(CELL_REAL, (double)capture->duration_ns / 1e9, !capture->lacks_times),
               false);
    table_fact(table, "command", cell_text(capture->kind == CAPTURE_TABLE ? NULL : run->subject),
               false);
    table_fact(table, "openmp", cell_text(run->environment), false);
    table_fact(table, "host", cell_text(*run->host ? run->host : NULL), false);
    table_fact(table, "imported_from", cell_text(capture->imported_from), false);

    add_headings(profile, loss, table);
    for (guint i = 0; i < run->notices->len; i++)
        table_remark(table, REMARK_WARNING, "%s", (const char *)run->notices->pdata[i]);
    warn_of_gaps(capture, loss, capture->events[profile->event_index].samples, table);
    warn_of_counter(profile, table);
    warn_of_column(profile, table);
    bool was_refused = warn_of_refusals(capture, table);
    bool falls_short =
        shortfall_warn(profile, counter_sum(capture, profile->event_index), loss.samples, table);
    warn_of_few_samples(profile, was_refused || falls_short || loss.samples, table);
}
