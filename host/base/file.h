/* Whole files as bytes. */
#pragma once

#include <glib.h>

/* Maps a regular file; opening a pipe or a device could block. An error names the path. */
GBytes *file_map(const char *path, GError **error);
