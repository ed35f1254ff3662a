#include "host/cli/status_line.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define DOWN_AND_UP "\033D\033M" /* scrolls if the cursor is on the last line */

static unsigned reserved_row;

void status_line_show(const char *text)
{
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0 || size.ws_row < 3 ||
        tcgetpgrp(STDERR_FILENO) != getpgrp() || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return;

    /* One write, so that the command's output cannot land in the middle of it. */
    g_autofree char *sequence =
        g_strdup_printf("%s" SAVE_CURSOR "\033[1;%ur\033[%u;1H\033[2K%.*s" RESTORE_CURSOR,
                        reserved_row == size.ws_row ? "" : DOWN_AND_UP, size.ws_row - 1,
                        size.ws_row, size.ws_col - 1, text);
    fputs(sequence, stderr);
    reserved_row = size.ws_row;
}

void status_line_remove(void)
{
    if (reserved_row)
        fprintf(stderr, SAVE_CURSOR "\033[r\033[%u;1H\033[2K" RESTORE_CURSOR, reserved_row);
    reserved_row = 0;
}
