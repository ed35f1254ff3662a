/* Demangles C++ symbols that are not trusted. */
#pragma once

/* NULL for what is no C++ symbol, or would take too much room or time. Free with g_free. */
char *demangle(const char *symbol);
