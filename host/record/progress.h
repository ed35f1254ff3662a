/* How far a run has come, and how it ended. */
#pragma once

#include "host/record/indices.h"

struct progress {
    uint64_t elapsed_ns, samples, lost, bytes;
    bool has_ended;     /* the counters have stopped; images may still be on their way */
    bool is_finished;   /* and those have come too */
    int stop_signal;    /* the first that micprof was sent to end the run, or 0 */
    int wait_status;    /* the command's, of which the next two tell */
    int exit_status;    /* its own, or 128 plus the signal that ended it */
    int signal;         /* that signal, or 0 */
    char obstacle[512]; /* why the model ended a process, or empty */
    int write_error;    /* an errno; the recording goes on, so that the command can finish */
    struct indices_tally indices;
};

void progress_set_wait_status(struct progress *progress, int status);

/* After a start that failed: if a signal has come, it was for that, and the error says so. */
void progress_note_interruption(struct progress *progress, const struct signals *signals,
                                GError **error);
