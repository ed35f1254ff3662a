#include "host/record/signals.h"

#include <glib.h>
#include <sys/signalfd.h>
#include <unistd.h>

static const int passed_on[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};

struct signals *signals_hold(void)
{
    sigset_t taken;
    sigemptyset(&taken);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++) {
        /* Respect nohup. Shells ignore SIGINT in background jobs, yet scripts stop those with it.
         */
        struct sigaction action;
        sigaction(passed_on[i], NULL, &action);
        if (action.sa_handler != SIG_IGN || passed_on[i] == SIGINT)
            sigaddset(&taken, passed_on[i]);
    }

    /* Neither a full file nor a closed pipe may end the command's run. */
    sigset_t blocked = taken;
    sigaddset(&blocked, SIGXFSZ);
    sigaddset(&blocked, SIGPIPE);
    struct signals *signals = g_new(struct signals, 1);
    sigprocmask(SIG_BLOCK, &blocked, &signals->inherited_mask);
    signals->fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
    return signals;
}

void signals_free(struct signals *signals)
{
    if (!signals)
        return;
    sigset_t all;
    sigfillset(&all);
    while (sigtimedwait(&all, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &signals->inherited_mask, NULL);
    close(signals->fd);
    g_free(signals);
}

int signals_next(const struct signals *signals)
{
    struct signalfd_siginfo signal;
    return read(signals->fd, &signal, sizeof signal) > 0 ? (int)signal.ssi_signo : 0;
}

void signals_shield_child(void)
{
    /* They stay blocked too: ssh respects an ignored signal, and Dropbear's client does not. */
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++)
        signal(passed_on[i], SIG_IGN);
}
