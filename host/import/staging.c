#include "host/import/staging.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/base/error.h"

struct staging *staging_new(const struct run *run, GError **error)
{
    int fd = memfd_create("micprof-import", MFD_CLOEXEC);
    if (fd < 0) {
        error_fail(error, "cannot make a file in memory: %s", g_strerror(errno));
        return NULL;
    }
    struct staging *staging = g_new(struct staging, 1);
    *staging = (struct staging){fd, writer_new(fd, run)};
    return staging;
}

void staging_free(struct staging *staging)
{
    if (!staging)
        return;
    writer_free(staging->writer);
    close(staging->fd);
    g_free(staging);
}

struct capture *staging_finish(struct staging *staging, enum capture_kind kind, GError **error)
{
    writer_end(staging->writer, 0, 0);
    int failure = writer_flush(staging->writer);
    if (failure) {
        error_fail(error, "cannot hold the samples in memory: %s", g_strerror(failure));
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(staging->fd, false, error);
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    struct capture *capture = bytes ? capture_parse_mapped(bytes, error) : NULL;
    if (capture)
        capture->kind = kind;
    return capture;
}
