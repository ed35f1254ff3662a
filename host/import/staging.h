/* Writes a capture to memory and reads it back, so that imported data meets the one reader. */
#pragma once

#include "host/capture/capture.h"

struct staging {
    int fd;
    struct writer *writer;
};

/* Borrows the run. */
struct staging *staging_new(const struct run *run, GError **error);
void staging_free(struct staging *staging);
DEFINE_AUTO(staging)

/* Ends the capture. Its images are not embedded: the caller opens them. */
struct capture *staging_finish(struct staging *staging, enum capture_kind kind, GError **error);
