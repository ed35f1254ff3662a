#include "host/doctor/trial.h"

#include "host/base/text.h"
#include "host/doctor/overheard.h"
#include "host/doctor/workload.h"

struct trial *trial_run(struct bench *bench, const char *name, struct request request,
                        const char *options)
{
    if (bench->is_interrupted)
        return NULL;
    AUTO(workload) *workload =
        workload_new(bench->endpoint, "gather", bench->survey->takes_k1om, options, &request);
    g_autoptr(GError) error = NULL;
    struct progress progress = {0};
    struct overheard overheard;
    AUTO(trial) *trial = g_new0(struct trial, 1);
    overheard_begin(&overheard);
    trial->capture = workload_record(bench->endpoint, &request, &progress, &error);
    trial->said = overheard_end(&overheard);
    trial->exit_status = progress.exit_status;
    trial->signal = progress.signal;
    bench->is_interrupted = workload_was_interrupted(&progress);
    if (trial->capture)
        return g_steal_pointer(&trial);
    checks_add(bench->checks, name, CHECK_FAULT, error->message, "the recording failed%s",
               trial->said);
    return NULL;
}

void trial_free(struct trial *trial)
{
    if (!trial)
        return;
    capture_free(trial->capture);
    g_free(trial->said);
    g_free(trial);
}

/* In whole `units` on each CPU. */
static uint64_t count_in(const struct trial *trial, unsigned index, uint64_t units)
{
    const struct capture_event *event = &trial->capture->events[index];
    uint64_t sum = 0;
    for (guint i = 0; event->has_total && i < trial->capture->run->topology->cpus->len; i++)
        sum += event->total.by_cpu[i] / units;
    return sum;
}

uint64_t trial_count(const struct trial *trial, unsigned event)
{
    return count_in(trial, event, 1);
}

uint64_t trial_count_on(const struct trial *trial, unsigned index, const struct cpu *cpu)
{
    const struct capture_event *event = &trial->capture->events[index];
    const struct topology *topology = trial->capture->run->topology;
    const struct cpu *same = topology_cpu(topology, cpu->number);
    return event->has_total && same
               ? event->total.by_cpu[same - (const struct cpu *)topology->cpus->data]
               : 0;
}

bool trial_saw_too_little(const struct trial *trial, unsigned event)
{
    return trial_count(trial, event) &&
           !count_in(trial, event, trial->capture->run->events[event].period);
}

bool trial_describe(const struct trial *trial, unsigned index, GString *text)
{
    const struct run_event *event = &trial->capture->run->events[index];
    const struct capture_event *result = &trial->capture->events[index];
    uint64_t count = trial_count(trial, index), due = count_in(trial, index, event->period);
    g_string_append(text, event->name);
    if (!count) {
        g_string_append(text,
                        result->total.running_ns ? " stayed at zero" : " never got a counter");
        return false;
    }
    g_string_append_printf(text, " counted %s and gave %s sample%s",
                           event->source == SOURCE_TIMER ? text_duration((double)count).chars
                                                         : text_count(count).chars,
                           text_count(result->samples).chars, text_plural(result->samples));

    /* A timer also counts the time in the kernel, where it takes no samples. */
    bool is_short = event->source != SOURCE_TIMER && !result->throttles &&
                    2 * (result->samples + trial->capture->lost_records) < due;
    if (due && (!result->samples || is_short))
        g_string_append_printf(text, ", where %s were due", text_count(due).chars);
    else if (!result->samples)
        g_string_append_printf(text, ", since it never reached its period of %s",
                               text_count(event->period).chars);
    return result->samples && !is_short;
}
