#include "host/doctor/overheard.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { KEPT_BYTES = 1000 };

void overheard_begin(struct overheard *overheard)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    overheard->file = memfd_create("overheard", MFD_CLOEXEC);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        overheard->saved[fd] = fcntl(fd, F_DUPFD_CLOEXEC, 0);
        dup2(fd == STDIN_FILENO ? nothing : overheard->file, fd);
    }
    close(nothing);
}

char *overheard_end(struct overheard *overheard)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        dup2(overheard->saved[fd], fd);
        close(overheard->saved[fd]);
    }
    char text[KEPT_BYTES + 1] = "";
    off_t size = lseek(overheard->file, 0, SEEK_END);
    ssize_t count = pread(overheard->file, text, KEPT_BYTES, MAX(size - KEPT_BYTES, 0));
    close(overheard->file);
    if (count <= 0 || !*g_strstrip(g_strdelimit(text, "\r\n\t", ' ')))
        return g_strdup("");
    return g_strdup_printf(" [%s]", text);
}
