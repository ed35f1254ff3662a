#include "mic_agent/child.h"

#include <linux/poll.h>
#include <linux/prctl.h>
#include <linux/signalfd.h>
#include <linux/time.h>
#include <linux/wait.h>

#include <asm/signal.h>

#include "mic_agent/runtime.h"
#include "mic_agent/text.h"

enum { GRACE_MS = 2000, EXEC_FAILED = 127 };

#define SIGNAL_BIT(signal) ((sigset_t)1 << ((signal)-1))

static sigset_t inherited_mask;
static struct sigaction inherited_child_action;
static int child_signals;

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

    sigset_t wanted = SIGNAL_BIT(SIGCHLD);
    child_signals = SYS(signalfd4, -1, &wanted, sizeof wanted, SFD_CLOEXEC | SFD_NONBLOCK);
    return child_signals;
}

/* A script with no #! line goes to the shell, as with execvp. argv[-1] is room for that. */
static long exec_file(char *file, char **argv, char **environment)
{
    static char shell[] = "/bin/sh";
    long error = SYS(execve, file, argv, environment);
    if (error == -ENOEXEC) {
        char start[8];
        sys_read_text(file, start, sizeof start);
        if (text_after(start, "\177ELF"))
            return error;
        argv[-1] = shell;
        argv[0] = file;
        SYS(execve, shell, argv - 1, environment);
    }
    return error;
}

static const char *search_path(char **environment)
{
    for (; *environment; environment++) {
        const char *value = text_after(*environment, "PATH=");
        if (value)
            return value;
    }
    return "/bin:/usr/bin";
}

static long exec_command(char **argv, char **environment)
{
    if (!*argv[0] || text_past(argv[0], "/"))
        return exec_file(argv[0], argv, environment);

    long result = -ENOENT;
    for (const char *folder = search_path(environment);;) {
        size_t length = 0;
        while (folder[length] && folder[length] != ':')
            length++;
        struct path file = {0};
        path_add_bytes(&file, folder, length);
        path_add(&file, length ? "/" : "./");
        path_add(&file, argv[0]);

        long error = exec_file(file.text, argv, environment);
        if (error == -EACCES && SYS(access, file.text, 0) == 0)
            result = error;
        else if (error != -ENOENT && error != -ENOTDIR && error != -EACCES)
            return error;
        if (!folder[length])
            return result;
        folder += length + 1;
    }
}

static _Noreturn void become_command(char *words, size_t size, char **environment)
{
    char **argv = (char **)sys_allocate((size + 2) * sizeof *argv) + 1;
    size_t count = 0;
    for (char *word = words; word < words + size; word += strlen(word) + 1)
        argv[count++] = word;

    SYS(prctl, PR_SET_PDEATHSIG, SIGTERM);
    SYS(close, release_pipe[1]);
    char byte;
    if (count && SYS(read, release_pipe[0], &byte, 1) == 1) {
        SYS(rt_sigaction, SIGCHLD, &inherited_child_action, 0, sizeof inherited_mask);
        SYS(rt_sigprocmask, SIG_SETMASK, &inherited_mask, 0, sizeof inherited_mask);
        int error = exec_command(argv, environment);
        SYS(write, error_pipe[1], &error, sizeof error);
    }
    sys_exit(EXEC_FAILED);
}

int child_fork(char *words, size_t size, char **environment)
{
    long result = SYS(pipe2, release_pipe, O_CLOEXEC);
    if (result == 0)
        result = SYS(pipe2, error_pipe, O_CLOEXEC);
    if (result == 0)
        result = SYS(fork);
    if (result == 0)
        become_command(words, size, environment);
    if (result > 0) {
        child = result;
        SYS(close, release_pipe[0]);
        SYS(close, error_pipe[1]);
    }
    return result;
}

int child_release(void)
{
    int error = 0;
    SYS(write, release_pipe[1], "", 1);
    SYS(read, error_pipe[0], &error, sizeof error); /* a successful exec closes the pipe */
    SYS(close, release_pipe[1]);
    SYS(close, error_pipe[0]);
    released = error == 0;
    return error;
}

bool child_is_running(void)
{
    return child != 0;
}

bool child_reap(int *wait_status)
{
    struct signalfd_siginfo notice;
    SYS(read, child_signals, &notice, sizeof notice);
    if (!child || SYS(wait4, child, wait_status, WNOHANG) != child)
        return false;
    child = 0;
    return true;
}

void child_signal(int signal)
{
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
    int status;
    if (child && released) {
        SYS(kill, child, SIGTERM);
        struct pollfd changed = {.fd = child_signals, .events = POLLIN};
        while (!child_reap(&status) && SYS(poll, &changed, 1, GRACE_MS) > 0)
            continue;
    }
    if (child) {
        SYS(kill, child, SIGKILL);
        SYS(wait4, child, &status);
        child = 0;
    }
}
