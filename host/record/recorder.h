/* Writes the agent's stream into a capture. */
#pragma once

#include "host/record/indices.h"
#include "host/record/origins.h"
#include "host/record/plan.h"

struct progress {
    uint64_t elapsed_ns, samples, lost, bytes;
    bool has_ended;     /* the counters have stopped; images may still be on their way */
    int exit_status;    /* the command's, or 128 plus the signal that ended it */
    int signal;         /* that signal, or 0 */
    char obstacle[512]; /* why the model ended a process, or empty */
    int write_error;    /* an errno; the recording goes on, so that the command can finish */
    struct indices_tally indices;
};

struct recorder;

/* Borrows all. */
struct recorder *recorder_new(struct session *session, const struct run *run,
                              const struct plan *plan, struct origins *origins, int fd);

/* Writes what is still pending. A recording that has not finished stays marked as incomplete. */
void recorder_free(struct recorder *recorder);
DEFINE_AUTO(recorder)

/* False for a message that makes no sense. */
bool recorder_take(struct recorder *recorder, struct message *message);

/* Adds to the run's notices. */
void recorder_notice(struct recorder *recorder, const char *text);

/* For a command that the agent did not run. */
void recorder_set_wait_status(struct recorder *recorder, int status);

bool recorder_is_finished(const struct recorder *recorder);
const struct progress *recorder_progress(const struct recorder *recorder);
