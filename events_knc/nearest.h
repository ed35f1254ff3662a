/* Suggestions for a mistyped name. */
#pragma once

#include <glib.h>

/* Up to three of the names, nearest first, joined by commas. Case does not count. */
char *nearest_names(const GPtrArray *names, const char *typed);
