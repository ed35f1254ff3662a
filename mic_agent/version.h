/* Tells whether a regular file is still the same, with the same content. */
#pragma once

#include "mic_agent/sys.h"

struct version {
    uint64_t device, inode, size, modified_ns;
};

/* False for anything but a regular file. */
bool version_of_path(const char *path, struct version *version);
bool version_of_fd(int fd, struct version *version);

bool version_equal(const struct version *one, const struct version *other);
