/* Whole files as bytes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Maps a regular file; opening a pipe or a device could block. An error names the path. */
GBytes *file_map(const char *path, GError **error);

/* Whether these first bytes of a file are those of a program or a library. */
bool file_begins_elf(const void *bytes, size_t size);

/* The mark is a lock, so it goes when the descriptor is closed or its owner dies. A file system
 * without locks keeps none. */
void file_mark_growing(int fd);
bool file_is_growing(const char *path);

/* For a reader that has gone from one place in a mapped file to another: the pages behind it leave
 * this process's memory, a megabyte at a time. They can still be read. It would wipe other memory.
 */
void file_release(const void *mapping, const void *from, const void *to);
