#include "mic_agent/version.h"

#include <asm/stat.h>
#include <linux/stat.h>

static bool describe(const struct stat *status, struct version *version)
{
    *version = (struct version){status->st_dev, status->st_ino, status->st_size,
                                status->st_mtime * 1000000000 + status->st_mtime_nsec};
    return S_ISREG(status->st_mode);
}

bool version_of_path(const char *path, struct version *version)
{
    struct stat status = {0};
    return SYS(stat, path, &status) == 0 && describe(&status, version);
}

bool version_of_fd(int fd, struct version *version)
{
    struct stat status = {0};
    return SYS(fstat, fd, &status) == 0 && describe(&status, version);
}

bool version_equal(const struct version *one, const struct version *other)
{
    return one->device == other->device && one->inode == other->inode && one->size == other->size &&
           one->modified_ns == other->modified_ns;
}
