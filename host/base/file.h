/* Whole files as bytes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Maps a regular file; opening a pipe or a device could block. An error names the path. */
GBytes *file_map(const char *path, GError **error);

/* The mark is a lock, so it goes when the descriptor is closed or its owner dies. A file system
 * without locks keeps none. */
void file_mark_growing(int fd);
bool file_is_growing(const char *path);
