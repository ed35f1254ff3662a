/* The paths in debug information, judged by their text alone. */
#pragma once

#include <stdbool.h>

/* `name` under `directory`, which may be NULL, without "." and ".." if the result is absolute.
 * Free with g_free. */
char *source_file_path(const char *directory, const char *name);

/* Whether `path` is a header of the compiler or the system, seen from the source file `includer`.
 */
bool source_file_is_system(const char *path, const char *includer);
