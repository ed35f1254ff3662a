#include "mic_agent/journal.h"

#include <linux/fs.h>

#include "mic_agent/sys.h"

static long fd = -1;

void journal_open(const char *path)
{
    fd = SYS(open, path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

static bool seek(size_t offset)
{
    return fd >= 0 && SYS(lseek, fd, offset, SEEK_SET) >= 0;
}

void journal_write(size_t offset, const void *bytes, size_t size)
{
    if (seek(offset))
        SYS(write, fd, bytes, size);
}

bool journal_read(size_t offset, void *bytes, size_t size)
{
    return seek(offset) && sys_read_fully(fd, bytes, size) == (long)size;
}
