/* Text for SVG and HTML. */
#pragma once

#include <glib.h>

/* Safe in an element or a quoted attribute, with control characters as visible escapes. Free with
 * g_free. */
char *markup_escape(const char *text);
