/* Shows a recording's progress under the command's output, while micprof is in the foreground. A
 * thread of its own draws it, so a terminal that is slow or stopped holds up no caller. */
#pragma once

#include "host/views/glance.h"

struct footer;

/* Whether standard error is a terminal that can do it. */
bool footer_is_possible(void);

/* One at a time. It takes over SIGTSTP and SIGWINCH, so start the command first. */
struct footer *footer_new(void);

/* Gives the terminal its rows back, as Ctrl-Z does until `fg`. */
void footer_free(struct footer *footer);

/* Each replaces the last one, and the glance is taken over. Any thread may call them. */
void footer_set_status(struct footer *footer, const char *status);
void footer_set_glance(struct footer *footer, struct glance *glance);
