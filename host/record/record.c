#include "host/record/record.h"

#include "host/base/error.h"
#include "host/record/description.h"
#include "host/record/follow.h"
#include "host/record/indices_refusal.h"
#include "host/record/model.h"
#include "host/record/start.h"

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
    bool finished = follow(&parties, error);
    *recording->progress = *parties.listener.progress;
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
    return choice && start_prepare(target, request, origins, error) &&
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
    AUTO(run) *run = description_of_run(target, request, NULL, error);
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

    AUTO(recorder) *recorder = recorder_new(target, run, &plan, origins, recording->output->fd);
    return write_capture(
        recording,
        (struct parties){target, request, offloader, recorder_listener(recorder), observer}, error);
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
    if (output->draft)
        progress_note_interruption(progress, signals, error);
    return false;
}
