/* Records the gather workload on the target, just as `record` would, and reads the capture. */
#pragma once

#include "host/capture/capture.h"
#include "host/doctor/settings.h"
#include "host/record/request.h"

/* What every trial of one target shares. */
struct bench {
    struct checks *checks;
    const struct endpoint *endpoint;
    const struct survey *survey;
    bool is_interrupted; /* by a signal that was meant for micprof; no more trials run */
};

struct trial {
    struct capture *capture;
    int exit_status, signal; /* the workload's */
    char *said;              /* as overheard_end gives it */
};

/* The request says what to count; `options` are the workload's, between spaces. If the recording
 * fails, that is a fault of the check `name`, and the result is NULL. */
struct trial *trial_run(struct bench *bench, const char *name, struct request request,
                        const char *options);
void trial_free(struct trial *trial);
DEFINE_AUTO(trial)

/* An event's count on all CPUs, or on one. */
uint64_t trial_count(const struct trial *trial, unsigned event);
uint64_t trial_count_on(const struct trial *trial, unsigned index, const struct cpu *cpu);

/* It counted, but too little to overflow: a large cache may hold the whole workload. */
bool trial_saw_too_little(const struct trial *trial, unsigned event);

/* Appends what a sampled event counted and gave. True if it both counts and overflows. */
bool trial_describe(const struct trial *trial, unsigned index, GString *text);

#define TRIAL_REMEDY "Stop any other profiler (perf, likwid, VTune), and try again. If it stays, "
