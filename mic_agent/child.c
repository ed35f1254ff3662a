#include "mic_agent/child.h"

#include <linux/prctl.h>
#include <linux/resource.h>
#include <linux/signalfd.h>
#include <linux/time.h>
#include <linux/wait.h>

#include <asm/siginfo.h>
#include <asm/signal.h>

#include "mic_agent/exec.h"
#include "mic_agent/journal.h"
#include "mic_agent/link.h"
#include "mic_agent/offspring.h"
#include "mic_agent/runtime.h"
#include "mic_agent/streams.h"
#include "mic_agent/sys.h"
#include "mic_agent/tracers.h"

enum { EXEC_FAILED = 127, LAST_SIGNAL = 64 };

static sigset_t inherited_mask;
static struct sigaction inherited_child_action;
static int child_signals;

static struct wire_command settings;
static char **words; /* the folder, the variables and the arguments; NULL for no command */

static int child;
static int release_pipe[2], error_pipe[2];
static bool released;

int child_take_signals(void)
{
    /* Job control stops the agent along with the command. */
    sigset_t blocked = ~(SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU));
    SYS(rt_sigprocmask, SIG_BLOCK, &blocked, &inherited_mask, sizeof blocked);

    /* Were SIGCHLD ignored, the kernel would throw the exit status away. */
    struct sigaction by_default = {0};
    SYS(rt_sigaction, SIGCHLD, &by_default, &inherited_child_action, sizeof blocked);

    /* Far from the host, SIGTERM can only be meant for the agent. Where it is ignored, the agent is
     * in micprof's own process group after all. */
    struct sigaction termination = {0};
    SYS(rt_sigaction, SIGTERM, 0, &termination, sizeof blocked);
    bool heeds_termination = streams_are_relayed() && !termination.sa_handler;
    sigset_t wanted = SIGNAL_BIT(SIGCHLD) | (heeds_termination ? SIGNAL_BIT(SIGTERM) : 0);
    child_signals = SYS(signalfd4, -1, &wanted, sizeof wanted, SFD_CLOEXEC | SFD_NONBLOCK);
    return child_signals;
}

void child_prepare(const struct wire_command *command, const char *text, size_t size)
{
    settings = *command;
    char *copy = memcpy(sys_allocate(size + 1), text, size);
    words = sys_allocate((size + 2) * sizeof *words);
    size_t count = 0;
    for (char *word = copy; word < copy + size; word += strlen(word) + 1)
        words[count++] = word;
    if (count < (size_t)settings.variable_count + 2)
        words = NULL;
}

static void restore_signals(void)
{
    /* Far from the user's terminal, what the remote shell left behind means nothing. */
    if (streams_are_relayed()) {
        inherited_mask = 0;
        inherited_child_action = (struct sigaction){0};
        for (int signal = 1; signal <= LAST_SIGNAL; signal++)
            SYS(rt_sigaction, signal, &inherited_child_action, 0, sizeof inherited_mask);
    }
    SYS(rt_sigaction, SIGCHLD, &inherited_child_action, 0, sizeof inherited_mask);
    SYS(rt_sigprocmask, SIG_SETMASK, &inherited_mask, 0, sizeof inherited_mask);
}

static struct wire_failed set_up_and_exec(char **environment)
{
    long error = *words[0] ? SYS(chdir, words[0]) : 0;
    if (error)
        return (struct wire_failed){.step = WIRE_STEP_FOLDER, .error = -error};

    struct rlimit stack = {0};
    SYS(getrlimit, RLIMIT_STACK, &stack);
    uint64_t size = settings.stack_size;
    struct rlimit wanted = {size, size > stack.rlim_max ? size : stack.rlim_max};
    if (size && (error = SYS(setrlimit, RLIMIT_STACK, &wanted)))
        return (struct wire_failed){
            .step = WIRE_STEP_STACK, .error = -error, .needed = size, .limit = stack.rlim_max};

    environment = exec_environment(environment, words + 1, settings.variable_count);
    restore_signals();
    error = exec_command(words + 1 + settings.variable_count, environment);
    return (struct wire_failed){.step = WIRE_STEP_EXEC, .error = -error};
}

/* A program whose indices are read must come to no harm, whatever happens to micprof. A relayed
 * one would lose its streams. */
static bool outlives_agent(void)
{
    return tracers_are_wanted() && !streams_are_relayed();
}

static _Noreturn void become_command(char **environment)
{
    if (!outlives_agent())
        SYS(prctl, PR_SET_PDEATHSIG, SIGTERM);
    SYS(close, release_pipe[1]);
    if (streams_are_relayed()) {
        SYS(setsid);
        streams_connect_command();
    }
    char byte;
    if (SYS(read, release_pipe[0], &byte, 1) == 1) {
        struct wire_failed failure = set_up_and_exec(environment);
        SYS(write, error_pipe[1], &failure, sizeof failure);
    }
    sys_exit(EXEC_FAILED);
}

/* A relayed command leads a session, which is all that tells its orphans on a card. */
static int session_of_child(void)
{
    return streams_are_relayed() ? child : 0;
}

static void set_child(int pid)
{
    child = pid;
    journal_write(JOURNAL_SESSION, &(int){session_of_child()}, sizeof(int));
}

int child_fork(char **environment)
{
    if (!words)
        return 0;
    if (!tracers_are_wanted()) /* reaping orphans would take the stops that tracers wait for */
        offspring_adopt();
    long result = streams_are_relayed() ? streams_open(settings.outlets) : 0;
    if (result == 0)
        result = SYS(pipe2, release_pipe, O_CLOEXEC);
    if (result == 0)
        result = SYS(pipe2, error_pipe, O_CLOEXEC);
    if (result == 0)
        result = SYS(fork);
    if (result == 0)
        become_command(environment);
    if (result > 0) {
        set_child(result);
        SYS(close, release_pipe[0]);
        SYS(close, error_pipe[1]);
        streams_leave_to_command();
    }
    return result;
}

bool child_release(struct wire_failed *failure)
{
    SYS(write, release_pipe[1], "", 1);
    released = SYS(read, error_pipe[0], failure, sizeof *failure) <= 0; /* an exec closes it */
    SYS(close, release_pipe[1]);
    SYS(close, error_pipe[0]);
    return released;
}

bool child_is_running(void)
{
    return child != 0;
}

bool child_reap(int *wait_status)
{
    struct signalfd_siginfo notice = {0};
    SYS(read, child_signals, &notice, sizeof notice);
    if (notice.ssi_signo == SIGTERM)
        link_drop();
    offspring_reap(child);

    /* A thread of the agent may be tracing it, and a stop that is reaped loses its signal. */
    siginfo_t change = {0};
    if (child)
        SYS(waitid, P_PID, child, &change, WEXITED | WNOHANG | WNOWAIT);
    if (!change.si_pid || change.si_code == CLD_TRAPPED ||
        SYS(wait4, child, wait_status, WNOHANG) != child)
        return false;
    set_child(0);
    return true;
}

void child_signal(int signal)
{
    if (streams_are_relayed()) { /* the agent stands in for a terminal */
        SYS(kill, signal == SIGUSR1 || signal == SIGUSR2 ? child : -child, signal);
        return;
    }

    /* If the agent has it too, it went to the whole process group, as Ctrl-C does. SIGTERM goes
     * regardless: pkill can hit agent and host and miss the command. */
    sigset_t wanted = SIGNAL_BIT(signal);
    struct timespec no_wait = {0};
    bool went_to_group = SYS(rt_sigtimedwait, &wanted, 0, &no_wait, sizeof wanted) == signal;
    long group = SYS(getpgid, child);
    if (went_to_group && group == child) /* it has left for a group of its own, as timeout does */
        SYS(kill, -group, signal);
    else if (!went_to_group || group != SYS(getpgid, 0) || signal == SIGTERM)
        SYS(kill, child, signal);
}

void child_end(void)
{
    if (!child || (released && outlives_agent()))
        return;
    if (released)
        offspring_end(SYS(getpid), session_of_child());
    SYS(kill, child, SIGKILL);
    SYS(wait4, child);
    set_child(0);
}
