/* Turns the bytes of a perf.data into a capture. Nothing here reads the file system. */
#pragma once

#include "host/capture/capture.h"

enum { PERF_CHANGE_LIMIT = 1 << 22 }; /* mappings, forks, exits and names */

/* A sampled file, which the caller has yet to open. */
struct perf_image {
    uint32_t number;      /* in the capture */
    const char *build_id; /* in hex, or empty; the capture owns it */
    uint64_t inode;       /* 0 if unknown */
};

/* Appends to `images`, an array of struct perf_image. Set `is_mapped` only for a whole mapped file:
 * see perf_records_open. */
struct capture *perf_capture_parse(const void *bytes, size_t size, bool is_mapped, GArray *images,
                                   GError **error);
