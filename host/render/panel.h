/* A recording's progress and a glance at it, fitted into a few rows of a terminal. */
#pragma once

#include "host/render/terminal.h"
#include "host/views/glance.h"

/* From 1 to `most_rows` lines, none wider than the terminal, whose stream is not used. With no
 * glance, only the status. */
GPtrArray *panel_lines(const char *status, const struct glance *glance, struct terminal terminal,
                       unsigned most_rows);
