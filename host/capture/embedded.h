/* A file in a capture, still compressed. */
#pragma once

#include "host/base/bytes.h"

struct embedded_file {
    GArray *chunks; /* struct cursor; NULL if the capture has no such file */
    uint64_t size, key;
};

/* NULL unless its chunks give a file of that size and key. */
GBytes *embedded_unpack(const struct embedded_file *file);
