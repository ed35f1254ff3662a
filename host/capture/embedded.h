/* A file in a capture, still compressed. */
#pragma once

#include "host/base/bytes.h"
#include "host/base/lazy_bytes.h"

struct embedded_chunk {
    struct cursor packed;
    size_t size; /* unpacked */
};

struct embedded_file {
    GArray *chunks; /* struct embedded_chunk; NULL if the capture has no such file */
    uint64_t size, key;
};

struct capture;

/* Unpacks each chunk when it is first needed, so the capture must outlive the result. NULL unless
 * the chunks are those of the file. */
struct lazy_bytes *embedded_open(const struct capture *capture, const struct embedded_file *file);
