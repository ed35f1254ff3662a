/* Calls on paths, and on what they open. All but /proc and /sys is real. Errors are -errno. */
#pragma once

#include <sys/stat.h>

#include "tests/card_kernel/descriptors.h"

long files_open(const char *path, int flags, int mode);
long files_stat(const char *path, struct stat *status);
long files_access(const char *path, int mode);
long files_readlink(const char *path, char *buffer, size_t size);

long files_read(struct open_node *node, void *buffer, size_t size);
long files_list(struct open_node *node, void *buffer, size_t size);
long files_seek(struct open_node *node, long offset, int whence);
long files_fstat(const struct open_node *node, struct stat *status);
