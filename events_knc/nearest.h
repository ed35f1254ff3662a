/* Suggestions for a mistyped name. */
#pragma once

#include <glib.h>

/* "; nearest: " and up to three of the names, or "" if none is alike. Case does not count. Free
 * with g_free. */
char *nearest_hint(const GPtrArray *names, const char *typed);
