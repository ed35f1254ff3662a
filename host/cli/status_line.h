/* A line at the bottom of the terminal, which the command's own output scrolls above. */
#pragma once

/* Does nothing unless standard error is a terminal and micprof is in its foreground. */
void status_line_show(const char *text);

/* Gives the terminal its last line back. So do Ctrl-Z, until the next text, and micprof's death. */
void status_line_remove(void);
