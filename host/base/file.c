#include "host/base/file.h"

#include <errno.h>
#include <sys/stat.h>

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
