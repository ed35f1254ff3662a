#include "host/record/record.h"

#include <inttypes.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/record/follow.h"
#include "host/record/indices_refusal.h"
#include "host/record/launch.h"
#include "host/record/model.h"
#include "host/record/offload_daemon.h"
#include "host/record/target_topology.h"

enum { TEXT_LIMIT = 4096 };

static char *describe_subject(const struct request *request)
{
    if (request->scope == WIRE_SCOPE_PROCESS)
        return g_strdup_printf("process %d", request->pid);
    g_autofree char *command = text_command_line(request->command);
    if (request->scope == WIRE_SCOPE_COMMAND)
        return g_strndup(command, TEXT_LIMIT);
    if (request->scope == WIRE_SCOPE_OFFLOAD)
        return g_strdup_printf("what %.*s offloaded", TEXT_LIMIT, command);
    return g_strdup_printf("%s CPUs%s%.*s", request->cpus ? "chosen" : "all",
                           *command ? " during " : "", TEXT_LIMIT, command);
}

static struct run *describe_run(struct target *target, const struct request *request,
                                GError **error)
{
    AUTO(run) *run = run_new();
    rank_note(request->rank, run);
    topology_free(run->topology);
    if (!(run->topology = target_topology(target, error)))
        return NULL;
    int64_t offline = topology_first_offline(run->topology, request->cpus);
    if (offline >= 0) {
        error_usage(error, "-C names CPU %" PRId64 ", which is not online", offline);
        return NULL;
    }

    const struct wire_hello *hello = &target->session->hello;
    g_autofree char *subject = describe_subject(request);
    g_autofree char *environment = launch_openmp_settings(request);
    run->host = run_keep(run, hello->node);
    run->machine = run_keep(run, hello->machine);
    run->kernel = run_keep(run, hello->release);
    run->subject = run_keep(run, subject);
    run->environment = run_keep(run, environment);
    run->watches_cpus = request->scope == WIRE_SCOPE_CPUS;
    run->started_us = g_get_real_time();
    return g_steal_pointer(&run);
}

struct recording {
    const struct endpoint *endpoint;
    const struct request *request;
    const struct signals *signals;
    struct output *output;
    const struct record_observer *observer;
    struct progress *progress;
};

static bool write_capture(const struct recording *recording, struct parties parties, GError **error)
{
    struct output *output = recording->output;
    bool is_relayed =
        parties.session->destination && recording->request->command && !parties.offloader;
    AUTO(relay) *relay = parties.relay = is_relayed ? relay_new(parties.session) : NULL;
    bool finished = follow(&parties, error);
    *recording->progress = *recorder_progress(parties.recorder);
    if (!finished)
        g_prefix_error(error, "%s is incomplete: ", output->path);
    else if (recording->progress->write_error)
        return error_fail(error, "%s is incomplete: cannot write it: %s", output->path,
                          g_strerror(recording->progress->write_error));
    else if (*recording->progress->obstacle)
        return error_fail(error, "%s", recording->progress->obstacle);
    return finished;
}

static bool start_counters(struct plan *plan, struct target *target, const struct request *request,
                           struct run *run, struct origins *origins, GError **error)
{
    if (request->reads_indices && !indices_check(target, request, error))
        return false;
    AUTO(choice) *choice = choice_make(target, request, run, error);
    return choice &&
           (request->scope == WIRE_SCOPE_OFFLOAD
                ? offload_daemon_check(target, error)
                : launch_prepare(target, request, origins, error)) &&
           plan_start(plan, target, request, choice, run, error);
}

static bool record_on(const struct recording *recording, struct target *target, GError **error)
{
    const struct request *request = recording->request;
    const struct record_observer *observer = recording->observer;
    bool offloads = request->scope == WIRE_SCOPE_OFFLOAD;
    if (request->reads_indices && recording->endpoint->model)
        return error_fail(error, "--indices is not available on the model, which needs none: it "
                                 "sees every index vector anyway");
    AUTO(run) *run = describe_run(target, request, error);
    AUTO(origins) *origins = origins_new();
    struct plan plan;
    if (!run || !(recording->endpoint->model
                      ? model_start(&plan, target, recording->endpoint, request, run, error)
                      : start_counters(&plan, target, request, run, origins, error)))
        return false;
    AUTO(offloader) *offloader =
        offloads ? offloader_start(recording->endpoint, request, recording->signals, error) : NULL;
    if ((offloads && !offloader) || !output_publish(recording->output, error))
        return false;
    observer->started(run, observer->context);

    AUTO(recorder) *recorder =
        recorder_new(target->session, run, &plan, origins, recording->output->fd);
    bool is_written = write_capture(
        recording, (struct parties){target->session, recorder, NULL, offloader, observer}, error);
    g_autofree char *kept = launch_tidy(target, request, recorder_is_finished(recorder));
    if (kept)
        observer->noted(kept, observer->context);
    return is_written;
}

bool record_run(const struct endpoint *endpoint, const struct request *request,
                struct output *output, const struct record_observer *observer,
                struct progress *progress, GError **error)
{
    *progress = (struct progress){0};
    AUTO(signals) *signals = signals_hold();
    struct recording recording = {endpoint, request, signals, output, observer, progress};
    AUTO(target) *target = target_open(endpoint, signals, error);
    if (target && record_on(&recording, target, error))
        return true;

    /* Whatever else went wrong during the start, it was for this. */
    int signal = output->draft ? signals_next(signals) : 0;
    if (signal) {
        *progress = (struct progress){.exit_status = 128 + signal, .signal = signal};
        g_clear_error(error);
        error_fail(error, "interrupted before the recording began");
    }
    return false;
}
