#include "mic_agent/sys.h"

#include <linux/mman.h>
#include <linux/time.h>

void sys_exit(int status)
{
    for (;;)
        SYS(exit_group, status);
}

void *sys_allocate(size_t size)
{
    long address = SYS(mmap, 0, size ? size : 1, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (address < 0) {
        static const char message[] = "micprof: the agent is out of memory\n";
        SYS(write, 2, message, sizeof message - 1);
        sys_exit(1);
    }
    return (void *)address;
}

uint64_t sys_now_ns(void)
{
    struct timespec now = {0};
    SYS(clock_gettime, CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

long sys_open_for_reading(const char *path)
{
    return SYS(open, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

long sys_read_fully(int fd, void *buffer, size_t size)
{
    size_t filled = 0;
    while (filled < size) {
        long count = SYS(read, fd, (char *)buffer + filled, size - filled);
        if (count < 0)
            return count;
        if (count == 0)
            break;
        filled += count;
    }
    return (long)filled;
}

size_t sys_read_text(const char *path, char *text, size_t size)
{
    long length = 0;
    long fd = sys_open_for_reading(path);
    if (fd >= 0) {
        length = sys_read_fully(fd, text, size - 1);
        SYS(close, fd);
    }
    length = length > 0 ? length : 0;
    text[length] = '\0';
    return length;
}
