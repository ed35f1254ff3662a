#include "host/doctor/overheard.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { KEPT_BYTES = 1 << 20, SUMMARY_BYTES = 1000 };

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

char *overheard_end_whole(struct overheard *overheard)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        dup2(overheard->saved[fd], fd);
        close(overheard->saved[fd]);
    }
    off_t size = lseek(overheard->file, 0, SEEK_END), kept = CLAMP(size, 0, KEPT_BYTES);
    char *text = g_malloc(kept + 1);
    ssize_t count = pread(overheard->file, text, kept, size - kept);
    text[MAX(count, 0)] = '\0';
    close(overheard->file);
    return text;
}

char *overheard_summary(const char *whole)
{
    size_t length = strlen(whole);
    g_autofree char *text = g_strdup(whole + length - MIN(length, SUMMARY_BYTES));
    if (!*g_strstrip(g_strdelimit(text, "\r\n\t", ' ')))
        return g_strdup("");
    return g_strdup_printf(" [%s]", text);
}

char *overheard_end(struct overheard *overheard)
{
    g_autofree char *whole = overheard_end_whole(overheard);
    return overheard_summary(whole);
}
