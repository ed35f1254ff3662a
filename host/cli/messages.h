/* What micprof says on standard error. */
#pragma once

#include <glib.h>

void message(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same, as the callback that a recording or a count gives its notes to. */
void message_note(const char *text, void *unused);

/* Prints the error, if there is one, and returns the exit status. */
int message_exit_status(const GError *error);
