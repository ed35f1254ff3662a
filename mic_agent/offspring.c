#include "mic_agent/offspring.h"

#include <linux/prctl.h>
#include <linux/time.h>
#include <linux/wait.h>

#include <asm/siginfo.h>
#include <asm/signal.h>

#include "mic_agent/proc.h"
#include "mic_agent/sys.h"

enum { GRACE_MS = 2000, STEP_MS = 10 };

static bool adopts;

void offspring_adopt(void)
{
    adopts = SYS(prctl, PR_SET_CHILD_SUBREAPER, 1) == 0;
}

void offspring_reap(int command)
{
    while (adopts) {
        siginfo_t ended = {0};
        SYS(waitid, P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
        if (!ended.si_pid || ended.si_pid == command || SYS(wait4, ended.si_pid, 0, WNOHANG) <= 0)
            return;
    }
}

static bool descends_from(int pid, int ancestor)
{
    do
        pid = proc_family_of(pid).parent_pid;
    while (pid && pid != ancestor);
    return pid;
}

/* Whether any was still running. */
static bool signal_all(int ancestor, int session, int signal)
{
    int self = SYS(getpid);
    bool found = false;
    for (const int *pid = proc_list_processes(); *pid; pid++)
        if (*pid != self &&
            ((session && SYS(getsid, *pid) == session) ||
             (ancestor && descends_from(*pid, ancestor))) &&
            !proc_has_ended(*pid))
            found |= SYS(kill, *pid, signal) == 0;
    return found;
}

static void signal_until_gone(int ancestor, int session, int signal)
{
    uint64_t deadline_ns = sys_now_ns() + (uint64_t)GRACE_MS * NS_PER_MS;
    while (signal_all(ancestor, session, signal) && sys_now_ns() < deadline_ns)
        SYS(nanosleep, &(struct timespec){.tv_nsec = STEP_MS * NS_PER_MS});
}

void offspring_end(int ancestor, int session)
{
    signal_all(ancestor, session, SIGTERM);
    signal_until_gone(ancestor, session, 0);
    signal_until_gone(ancestor, session, SIGKILL);
}
