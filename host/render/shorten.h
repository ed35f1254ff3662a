/* Fits printable text into some columns of a terminal. An ellipsis marks what is left out. */
#pragma once

#include <stddef.h>

size_t shorten_width(const char *text);

/* Free each result with g_free. */
char *shorten_end(const char *text, size_t width);

/* Keeps both ends, where a line number or an OpenMP region's suffix is. */
char *shorten_middle(const char *text, size_t width);

/* Gives up a function's parameters and template arguments first, and then its scopes. */
char *shorten_function(const char *name, size_t width);
