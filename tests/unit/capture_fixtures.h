/* Captures that are written to memory, and read back. */
#pragma once

#include "tests/unit/assertions.h"

#include <sys/mman.h>
#include <unistd.h>

#include "host/capture/capture.h"

/* All that has been written to a memfd, which is closed. */
static inline GBytes *written_bytes(struct writer *writer, int fd)
{
    assert_int_equal(writer_flush(writer), 0);
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, NULL);
    close(fd);
    return g_mapped_file_get_bytes(file);
}

static inline struct capture *written_capture(struct writer *writer, int fd)
{
    g_autoptr(GBytes) bytes = written_bytes(writer, fd);
    return capture_parse(bytes, NULL);
}
