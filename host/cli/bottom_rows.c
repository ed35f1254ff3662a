#include "host/cli/bottom_rows.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define SAVE_CURSOR "\0337" /* and the colours */
#define RESTORE_CURSOR "\0338"
#define PLAIN "\033[0m"
#define DOWN "\033D"         /* scrolls if the cursor is on the last line */
#define NEXT_LINE "\r\033[B" /* never scrolls */
#define UP "\033[A"
#define TO_LAST_ROW "\033[9999;1H"
#define SCROLL_ALL SAVE_CURSOR "\033[r" RESTORE_CURSOR
#define ERASE_LINE_END "\033[K"
#define ERASE_SCREEN_END "\033[J"

/* For rows that may have moved, but are still somewhere under the cursor. */
static const char leave_from_cursor[] =
    SCROLL_ALL DOWN UP SAVE_CURSOR PLAIN NEXT_LINE ERASE_SCREEN_END RESTORE_CURSOR;

/* Ending a killed agent's orphans hits the heir too, and would wait if it blocked SIGTERM. */
static void prepare_heir(G_GNUC_UNUSED void *data)
{
    setpgid(0, 0);
    sigset_t termination;
    sigemptyset(&termination);
    sigaddset(&termination, SIGTERM);
    sigprocmask(SIG_UNBLOCK, &termination, NULL);
}

/* A process that gives the rows back if micprof is killed, which closes its pipe. */
static void start_heir(struct bottom_rows *rows)
{
    const char *words[] = {"/bin/sh", "-c", "read -r line; printf %s \"$0\" >&2", leave_from_cursor,
                           NULL};
    g_spawn_async_with_pipes(NULL, (char **)words, NULL,
                             G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, prepare_heir,
                             NULL, &rows->heir, &rows->heir_pipe, NULL, NULL, NULL);
}

static void end_heir(struct bottom_rows *rows)
{
    if (!rows->heir)
        return;
    kill(rows->heir, SIGKILL);
    waitpid(rows->heir, NULL, 0);
    close(rows->heir_pipe);
    rows->heir = 0;
}

/* In one write, so that the command's output cannot land in the middle of it. That may have made
 * the terminal non-blocking, though. */
static void send_sequence(const GString *sequence)
{
    for (size_t done = 0; done < sequence->len;) {
        ssize_t count = write(STDERR_FILENO, sequence->str + done, sequence->len - done);
        if (count >= 0)
            done += count;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, -1);
        else
            return;
    }
}

static void repeat(GString *sequence, const char *step, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        g_string_append(sequence, step);
}

/* Counted from the bottom, since word of a new size comes late. */
static void go_to_first(GString *sequence, const struct bottom_rows *rows)
{
    g_string_append(sequence, PLAIN TO_LAST_ROW);
    repeat(sequence, UP, rows->count - 1);
}

static bool have_moved(const struct bottom_rows *rows, struct winsize size)
{
    return rows->was_resized || size.ws_row != rows->size.ws_row ||
           size.ws_col != rows->size.ws_col;
}

static void add_leaving(GString *sequence, struct bottom_rows *rows, struct winsize size)
{
    if (rows->count && have_moved(rows, size)) {
        g_string_append(sequence, leave_from_cursor);
    } else if (rows->count) {
        g_string_append(sequence, SCROLL_ALL SAVE_CURSOR);
        go_to_first(sequence, rows);
        g_string_append(sequence, ERASE_SCREEN_END RESTORE_CURSOR);
    }
    rows->count = 0;
    rows->was_resized = false;
}

void bottom_rows_draw(struct bottom_rows *rows, struct winsize size, const GPtrArray *lines)
{
    g_autoptr(GString) sequence = g_string_new(NULL);
    if (!rows->heir)
        start_heir(rows);
    if (lines->len > rows->count || have_moved(rows, size)) {
        add_leaving(sequence, rows, size);
        rows->count = lines->len;
        rows->size = size;
        repeat(sequence, DOWN, rows->count); /* what was there scrolls into the history */
        repeat(sequence, UP, rows->count);
    }
    g_string_append(sequence, SCROLL_ALL SAVE_CURSOR); /* terminals differ outside a region */
    go_to_first(sequence, rows);
    for (guint i = 0; i < rows->count; i++)
        g_string_append_printf(sequence, "%s%s" ERASE_LINE_END, i ? NEXT_LINE : "",
                               i < lines->len ? (const char *)lines->pdata[i] : "");
    g_string_append_printf(sequence, "\033[1;%ur" RESTORE_CURSOR, size.ws_row - rows->count);
    send_sequence(sequence);
}

void bottom_rows_leave(struct bottom_rows *rows)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    g_autoptr(GString) sequence = g_string_new(NULL);
    add_leaving(sequence, rows, size);
    send_sequence(sequence);
    end_heir(rows);
}
