/* Writes the agent's stream into a capture. */
#pragma once

#include "host/capture/run.h"
#include "host/record/session.h"

struct progress {
    uint64_t elapsed_ns, samples, lost, bytes;
    bool has_ended;  /* the counters have stopped; images may still be on their way */
    int exit_status; /* the command's, or 128 plus the signal that ended it */
    int signal;      /* that signal, or 0 */
    int write_error; /* an errno; the recording goes on, so that the command can finish */
};

struct recorder;

/* Borrows all three. */
struct recorder *recorder_new(struct session *session, const struct run *run, int fd);

/* Writes what is still pending. A recording that has not finished stays marked as incomplete. */
void recorder_free(struct recorder *recorder);
DEFINE_AUTO(recorder)

/* Handles the messages that the session has read. */
bool recorder_consume(struct recorder *recorder, GError **error);

bool recorder_is_finished(const struct recorder *recorder);
const struct progress *recorder_progress(const struct recorder *recorder);
