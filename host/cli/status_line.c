#include "host/cli/status_line.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define DOWN_AND_UP "\033D\033M" /* scrolls if the cursor is on the last line */

static const char whole_screen[] = SAVE_CURSOR "\033[r\033[9999;1H\033[2K" RESTORE_CURSOR;

static volatile sig_atomic_t reserved_row;
static GPid heir;
static int heir_pipe;

static void leave_group(G_GNUC_UNUSED void *data)
{
    setpgid(0, 0);
}

/* A process that gives the line back if micprof is killed, which closes its pipe. */
static void start_heir(void)
{
    const char *words[] = {"/bin/sh", "-c", "read -r line; printf %s \"$0\" >&2", whole_screen,
                           NULL};
    g_spawn_async_with_pipes(NULL, (char **)words, NULL,
                             G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, leave_group,
                             NULL, &heir, &heir_pipe, NULL, NULL, NULL);
}

/* Safe in a signal handler. */
static void give_back(void)
{
    if (heir) {
        kill(heir, SIGKILL);
        waitpid(heir, NULL, 0);
        close(heir_pipe);
        heir = 0;
    }
    if (reserved_row && write(STDERR_FILENO, whole_screen, sizeof whole_screen - 1) > 0)
        reserved_row = 0;
}

/* The handler is reset on entry, so the signal that it raises stops micprof once it returns. */
static void on_suspension(int number)
{
    int saved = errno;
    give_back();
    raise(number);
    errno = saved;
}

static void reserve(void)
{
    struct sigaction action;
    sigaction(SIGTSTP, NULL, &action);
    if (action.sa_handler == SIG_DFL)
        sigaction(
            SIGTSTP,
            &(struct sigaction){.sa_handler = on_suspension, .sa_flags = SA_RESETHAND | SA_RESTART},
            NULL);
    start_heir();
}

/* Returns the mask to go back to. */
static sigset_t defer_suspension(void)
{
    sigset_t suspension, before;
    sigemptyset(&suspension);
    sigaddset(&suspension, SIGTSTP);
    sigprocmask(SIG_BLOCK, &suspension, &before);
    return before;
}

static void draw(const char *text)
{
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0 || size.ws_row < 3 ||
        tcgetpgrp(STDERR_FILENO) != getpgrp() || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return;

    if (!reserved_row)
        reserve();

    /* One write, so that the command's output cannot land in the middle of it. */
    g_autofree char *sequence =
        g_strdup_printf("%s" SAVE_CURSOR "\033[1;%ur\033[%u;1H\033[2K%.*s" RESTORE_CURSOR,
                        reserved_row == size.ws_row ? "" : DOWN_AND_UP, size.ws_row - 1,
                        size.ws_row, size.ws_col - 1, text);
    fputs(sequence, stderr);
    reserved_row = size.ws_row;
}

void status_line_show(const char *text)
{
    sigset_t before = defer_suspension();
    draw(text);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void status_line_remove(void)
{
    sigset_t before = defer_suspension();
    give_back();
    sigprocmask(SIG_SETMASK, &before, NULL);
}
