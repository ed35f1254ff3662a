/* Rows at the bottom of the terminal on standard error, which the command's own output scrolls
 * above. The terminal's modes and its input are never touched. These calls wait for the terminal.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/ioctl.h>

struct bottom_rows {
    unsigned count;      /* 0 while none is taken */
    struct winsize size; /* of the terminal when they were taken */
    bool was_resized;    /* for the caller to set, since the size may be the same again */
    GPid heir;
    int heir_pipe;
};

/* Takes more rows if the lines need them, and keeps those that it has until the size changes. */
void bottom_rows_draw(struct bottom_rows *rows, struct winsize size, const GPtrArray *lines);

/* Clears them and gives them back. So does micprof's death. */
void bottom_rows_leave(struct bottom_rows *rows);
