#include "host/doctor/doctor.h"
#include "host/capture/scan.h"

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/doctor/counters.h"
#include "host/doctor/link.h"
#include "host/record/target_topology.h"

/* Leaves the topology NULL if it did not come that far. False after a signal. */
static bool take_survey(struct checks *checks, const struct endpoint *endpoint,
                        struct survey *survey)
{
    AUTO(signals) *signals = signals_hold();
    AUTO(target) *target = link_check_start(checks, endpoint, signals);
    g_autoptr(GError) error = NULL;
    if (target && (survey->topology = target_topology(target, &error))) {
        if (endpoint->destination)
            link_check_speed(checks, target, survey->topology->cpus->len);
        settings_check(checks, target, survey);
    } else if (target) {
        checks_add(checks, "processor", CHECK_FAULT, "Mount /sys on the target", "%s",
                   error->message);
    }
    return !signals_next(signals);
}

static void check_workload(struct checks *checks, const struct trial *trial)
{
    const char *remedy = trial->signal == SIGKILL ? "Free 200 MB of the target's memory"
                                                  : "Unless it names a limit of the target, the "
                                                    "workload is at fault. " SEND_RESULT;
    if (trial->signal)
        checks_add(checks, "workload", CHECK_FAULT, remedy, "it was ended by signal %d (%s)%s",
                   trial->signal, g_strsignal(trial->signal), trial->said);
    else
        checks_add(checks, "workload", trial->exit_status ? CHECK_FAULT : CHECK_OK,
                   trial->exit_status ? remedy : NULL, "it ended with status %d%s",
                   trial->exit_status, trial->said);
}

static void add_cpus(const struct block *block, void *cpus)
{
    for (uint32_t i = 0; i < block->run_count; i++)
        g_hash_table_add(cpus, GINT_TO_POINTER(block->runs[i].cpu));
}

static void check_samples(struct checks *checks, const struct trial *trial)
{
    struct capture *capture = trial->capture;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!trial_describe(trial, 0, text)) {
        checks_add(checks, "recording",
                   trial_saw_too_little(trial, 0) ? CHECK_WARNING : CHECK_FAULT,
                   TRIAL_REMEDY "choose another event with -e. " SEND_RESULT, "%s", text->str);
        return;
    }
    g_autoptr(GHashTable) cpus = g_hash_table_new(NULL, NULL);
    scan_all(capture, 0, add_cpus, cpus);
    bool has_gaps = capture->lost_records || capture->has_unannounced_loss;
    checks_add(checks, "recording", has_gaps ? CHECK_WARNING : CHECK_OK,
               has_gaps ? "Use larger rings, with -m, or sample less often" : NULL,
               "%s, on %u of %u CPUs; %s%s lost", text->str, g_hash_table_size(cpus),
               capture->run->topology->cpus->len, capture->has_unannounced_loss ? "at least " : "",
               text_count(capture->lost_records).chars);
}

/* What `micprof record` does with no options, on a thread for each CPU. */
static bool check_recording(struct bench *bench)
{
    AUTO(trial) *trial =
        trial_run(bench, "recording", (struct request){0}, "--footprint 128M --passes 5");
    if (trial) {
        check_workload(bench->checks, trial);
        check_samples(bench->checks, trial);
    }
    return trial;
}

bool doctor_examine(struct checks *checks, const struct endpoint *endpoint, GError **error)
{
    struct survey survey = {0};
    struct bench bench = {checks, endpoint, &survey};
    bench.is_interrupted = !take_survey(checks, endpoint, &survey);
    if (checks->counts[CHECK_FAULT])
        checks_add(checks, "recording", CHECK_SKIPPED, "Mend the faults above", "nothing was run");
    else if (check_recording(&bench) && processor_is_knc(&survey.processor))
        counters_check(&bench);
    topology_free(survey.topology);
    return !bench.is_interrupted || error_fail(error, "interrupted");
}
