#include "host/warnings/provenance.h"

#include "host/base/rounding.h"
#include "host/profile/loads.h"
#include "host/profile/members.h"
#include "host/profile/statistics.h"
#include "host/profile/wording.h"
#include "host/warnings/caveats.h"
#include "host/warnings/gaps.h"

enum { FEW_SAMPLES = 400 };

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
        *count = capture_counter_sum(capture, event);
    if (share < 1)
        *count = rounding_down((double)*count / share);
    return true;
}

const char *provenance_source_phrase(enum event_source source)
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

static void add_members(const struct capture *capture, GString *line)
{
    unsigned count = merge_member_count(capture), others = 0;
    for (unsigned i = 0; i < count; i++)
        others += strcmp(merge_member(capture, i)->run->subject, capture->run->subject) != 0;
    g_string_append_printf(line, "%s %s%s", text_count(count).chars,
                           members_are_ranks(capture)     ? "rank"
                           : capture->kind == CAPTURE_OWN ? "capture"
                                                          : "imported file",
                           text_plural(count));
    if (others)
        g_string_append_printf(line, " (%s with another command)", text_count(others).chars);
    if (!capture->lacks_times)
        g_string_append(line, ", up to ");
}

/* What ran, and as much of where and for how long as the input tells. */
static void add_origin(const struct capture *capture, struct table *table)
{
    const struct run *run = capture->run;
    g_autofree char *subject = text_abridged(run->subject);
    g_autoptr(GString) line = g_string_new(subject);
    if (line->len)
        g_string_append(line, ": ");
    if (capture->merge)
        add_members(capture, line);
    else if (run->rank != WIRE_NONE)
        g_string_append_printf(line, "rank %d, ", run->rank);
    else if (capture->kind == CAPTURE_TABLE)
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
    else if (merge_host_count(capture) > 1)
        g_string_append_printf(line, " on %s hosts", text_count(merge_host_count(capture)).chars);
    table_remark(table, REMARK_HEADING, "%s", line->str);
}

static const char *sample_comment(const struct profile *profile, struct loss loss)
{
    const struct capture *capture = profile->capture;
    if (capture->events[profile->event_index].has_inferred_samples)
        return ", a number inferred from the counts' common divisor";
    bool is_whole = capture->kind != CAPTURE_TABLE && capture_is_complete(capture);
    return is_whole && !loss.samples && !loss.may_be_more ? ", none lost" : "";
}

static const char *time_phrase(const struct run_event *event)
{
    if (event->source != SOURCE_TIMER)
        return "";
    return event->omits_kernel ? " of user CPU time"
           : event->omits_user ? " of kernel CPU time"
                               : " of CPU time";
}

char *provenance_event_total(const struct profile *profile)
{
    const struct run_event *event = profile->event;
    const char *source = provenance_source_phrase(event->source);
    if (!profile->total.samples)
        return g_strdup_printf("%s (%s): no samples", event->name, source);
    return g_strdup_printf("%s (%s): %s%s%s", event->name, source,
                           wording_amount(event, (double)headline_total(profile)).chars,
                           time_phrase(event),
                           event->scope == SCOPE_CORE ? ", each core taken once" : "");
}

char *provenance_event_heading(const struct profile *profile)
{
    uint64_t samples = profile->total.samples;
    g_autofree char *total = provenance_event_total(profile);
    GString *heading = g_string_new(total);
    if (samples)
        g_string_append_printf(heading, "%s in %s sample%s",
                               profile->event->scope == SCOPE_CORE ? "," : "",
                               text_count(samples).chars, text_plural(samples));
    g_string_append_printf(heading, "%s%s", profile->is_filtered ? " after filtering" : "",
                           sample_comment(profile, gaps_loss(profile)));
    return g_string_free(heading, false);
}

static const char *why_no_count(const struct capture *capture, uint32_t event)
{
    if (capture->kind != CAPTURE_OWN || capture->events[event].has_total)
        return "not counted";
    return capture->is_growing ? "not known until the recording ends" : "not known";
}

static void add_headings(const struct profile *profile, struct table *table)
{
    const struct capture *capture = profile->capture;
    const struct run *run = capture->run;
    add_origin(capture, table);
    g_autofree char *heading = provenance_event_heading(profile);
    table_remark(table, REMARK_HEADING, "%s", heading);

    for (uint32_t i = 0; i < run->event_count; i++) {
        uint64_t count;
        if (i == profile->event_index)
            continue;
        if (run->events[i].sampled)
            table_remark(table, REMARK_HEADING, "Also sampled: -e %s", run->events[i].name);
        else
            table_remark(table, REMARK_HEADING, "%s, counted beside it%s: %s", run->events[i].name,
                         run->counts_others ? " on whole CPUs, other processes included" : "",
                         provenance_count(capture, i, NO_ID, &count) ? text_count(count).chars
                                                                     : why_no_count(capture, i));
    }
}

/* With `is_explained`, another warning says where samples went. */
static void warn_of_few_samples(const struct profile *profile, bool is_explained,
                                struct table *table)
{
    uint64_t samples = profile->total.samples;
    bool is_table = profile->capture->kind == CAPTURE_TABLE;
    bool is_growing = profile->capture->is_growing;
    if (is_explained && !samples && !profile->is_filtered)
        return;
    g_autofree char *remedy = g_strdup_printf(" Run for longer, or sample more often (%s).",
                                              wording_rate_options(profile->event));
    if (!samples)
        table_remark(table, REMARK_WARNING, "There are no samples%s.",
                     profile->is_filtered ? " that pass the filters"
                     : is_table           ? " in this column"
                     : is_growing         ? " yet"
                                          : ": the run was too short, or the event too rare");
    else if (samples < FEW_SAMPLES && profile->event->period != 1)
        table_remark(table, REMARK_WARNING,
                     "With only %s sample%s, shares are uncertain by up to %.0f points.%s",
                     text_count(samples).chars, text_plural(samples),
                     100 * (statistics_share_interval(0.5, samples).high - 0.5),
                     is_table || is_growing ? "" : remedy);
}

void provenance_describe(const struct profile *profile, struct table *table)
{
    const struct capture *capture = profile->capture;
    const struct run *run = capture->run;
    const struct run_event *event = profile->event;
    struct loss loss = gaps_loss(profile);
    uint64_t counted = 0;
    bool has_count =
        !run->counts_others && provenance_count(capture, profile->event_index, NO_ID, &counted);
    enum event_source source = capture->kind == CAPTURE_OWN ? event->source : SOURCE_IMPORT;

    table_fact(table, "source", cell_text(event_source_name(source)), true);
    table_fact(table, "event", cell_text(event->name), true);
    table_fact(table, "lost", cell_count(loss.samples), true);
    table_fact(table, "complete", cell_flag(capture_is_complete(capture)), true);
    table_fact(table, "growing", cell_flag(capture->is_growing), false);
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
    table_fact(table, "inputs", cell_count(merge_member_count(capture)), false);
    table_fact(table, "hosts", cell_count(merge_host_count(capture)), false);
    table_fact(table, "counts_others", cell_flag(run->counts_others), false);
    table_fact(table, "imported_from", cell_text(capture->imported_from), false);

    add_headings(profile, table);
    warn_of_few_samples(profile, caveats_warn(profile, table), table);
}
