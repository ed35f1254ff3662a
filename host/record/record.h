/* Records a run, from starting the agent to the last frame of the capture. */
#pragma once

#include "host/record/output.h"
#include "host/record/recorder.h"
#include "host/record/request.h"

struct record_observer {
    void (*started)(const struct run *run, void *context);
    void (*advanced)(const struct progress *progress, void *context);
    void (*noted)(const char *text, void *context); /* for the user, and not for the capture */
    void *context;
};

/* Until it returns, the signals that would end micprof go to the command instead. `progress` holds
 * how far it came, also after a failure. */
bool record_run(const struct endpoint *endpoint, const struct request *request,
                struct output *output, const struct record_observer *observer,
                struct progress *progress, GError **error);
