/* One of micprof's own programs from kernels/card, as the command of a request. */
#pragma once

#include "host/capture/capture.h"
#include "host/record/record.h"

struct workload {
    char **command;
    char *copies[2];
};

/* `name` lacks the machine; `options` are between spaces. The request borrows from the result. */
struct workload *workload_new(const struct endpoint *endpoint, const char *name, bool takes_k1om,
                              const char *options, struct request *request);
void workload_free(struct workload *workload);
DEFINE_AUTO(workload)

/* Records it just as `record` would, and reads the capture. */
struct capture *workload_record(const struct endpoint *endpoint, const struct request *request,
                                struct progress *progress, GError **error);

/* Whether it was ended by a signal that was meant for micprof. */
bool workload_was_interrupted(const struct progress *progress);
