/* What micprof says on standard error. */
#pragma once

#include <glib.h>

void message(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Prints the error, if there is one, and returns the exit status. */
int message_exit_status(const GError *error);
