#include "host/base/file.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/base/error.h"

GBytes *file_map(const char *path, GError **error)
{
    struct stat status;
    g_autoptr(GMappedFile) file = NULL;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        error_fail(error, "%s: %s", path,
                   S_ISDIR(status.st_mode) ? "a directory, not a file" : "not a regular file");
    else if (!(file = g_mapped_file_new(path, false, NULL)))
        error_fail(error, "%s: %s", path, g_strerror(errno));
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

bool file_begins_elf(const void *bytes, size_t size)
{
    return size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0;
}

void file_mark_growing(int fd)
{
    flock(fd, LOCK_EX | LOCK_NB);
}

bool file_is_growing(const char *path)
{
    int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool is_locked = flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    close(fd);
    return is_locked;
}

void file_release(const void *mapping, const void *from, const void *to)
{
    const size_t step = 1 << 20;
    size_t first = ((const char *)from - (const char *)mapping) / step * step;
    size_t end = ((const char *)to - (const char *)mapping) / step * step;
    if (first < end)
        madvise((char *)mapping + first, end - first, MADV_DONTNEED);
}
