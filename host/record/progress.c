#include "host/record/progress.h"

#include <sys/wait.h>

#include "host/base/error.h"

void progress_set_wait_status(struct progress *progress, int status)
{
    progress->wait_status = status;
    progress->exit_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    progress->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

void progress_note_interruption(struct progress *progress, const struct signals *signals,
                                GError **error)
{
    int signal = signals_next(signals);
    if (!signal)
        return;
    *progress =
        (struct progress){.stop_signal = signal, .exit_status = 128 + signal, .signal = signal};
    g_clear_error(error);
    error_fail(error, "interrupted before the recording began");
}
