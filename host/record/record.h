/* Records a run, from starting the agent to the last frame of the capture. */
#pragma once

#include "host/record/output.h"
#include "host/record/recorder.h"
#include "host/record/request.h"

/* Until it returns, the signals that would end micprof go to the command instead. `progress` holds
 * how far it came, also after a failure. */
bool record_run(const struct endpoint *endpoint, const struct request *request,
                struct output *output, const struct record_observer *observer,
                struct progress *progress, GError **error);
