#include "mic_agent/copies.h"

#include <linux/stat.h>
#include <linux/time.h>

#include "mic_agent/journal.h"
#include "mic_agent/runtime.h"
#include "mic_agent/version.h"

enum { PERMISSIONS = 0777, AGE_SECONDS = 2, READ_WORDS = 8192 };

static struct copy {
    struct copy *earlier;
    size_t place, size; /* in the journal */
    bool is_folder, is_closed;
    struct version version;
    uint64_t digest;
    char path[];
} * latest;

static long open_fd = -1;
static int write_error;
static size_t next_place = JOURNAL_COPIES;

/* On tmpfs, where a card keeps its files, a write through a mapping may leave the time alone. */
static uint64_t digest_of(const char *path)
{
    static uint64_t words[READ_WORDS];
    uint64_t digest = 0;
    long fd = sys_open_for_reading(path);
    for (long size; (size = sys_read_fully(fd, words, sizeof words)) > 0;) {
        memset((char *)words + size, 0, -size % sizeof *words);
        for (long i = 0; i * (long)sizeof *words < size; i++)
            digest = ((digest << 29 | digest >> 35) ^ words[i]) * 0x9e3779b97f4a7c15;
    }
    SYS(close, fd);
    return digest;
}

static void add_copy(size_t size)
{
    struct copy *copy = sys_allocate(size);
    *copy = (struct copy){.earlier = latest, .place = next_place, .size = size};
    latest = copy;
    next_place += size;
}

int copies_create(unsigned mode, const char *path)
{
    long result = S_ISDIR(mode) ? SYS(mkdir, path, mode & PERMISSIONS)
                                : SYS(open, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                      mode & PERMISSIONS);
    if (result < 0)
        return -result;
    add_copy(sizeof *latest + strlen(path) + 1);
    latest->is_folder = S_ISDIR(mode);
    memcpy(latest->path, path, strlen(path));
    journal_write(latest->place, latest, latest->size);
    open_fd = latest->is_folder ? -1 : result;
    write_error = 0;
    return 0;
}

void copies_append(const void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !write_error;) {
        long count = SYS(write, open_fd, (const char *)bytes + done, size - done);
        if (count < 0)
            write_error = -count;
        else
            done += count;
    }
}

int copies_close(void)
{
    if (open_fd < 0)
        return EBADF;

    /* File times are coarse. Dated back, the copy shows even a write in the same tick. */
    struct timespec times[2] = {0};
    SYS(clock_gettime, CLOCK_REALTIME, times);
    times[0].tv_sec -= AGE_SECONDS;
    times[1] = times[0];
    SYS(utimensat, open_fd, 0, times);

    long error = SYS(close, open_fd);
    open_fd = -1;
    version_of_path(latest->path, &latest->version);
    latest->digest = digest_of(latest->path);
    latest->is_closed = true;
    journal_write(latest->place, latest, latest->size);
    return write_error ?: -error;
}

void copies_recall(void)
{
    for (struct copy head;
         journal_read(next_place, &head, sizeof head) && head.size > sizeof head;) {
        struct copy *earlier = latest;
        add_copy(head.size);
        bool is_whole = journal_read(latest->place, latest, head.size);
        latest->earlier = earlier;
        latest = is_whole ? latest : earlier;
    }
}

static bool was_changed(const struct copy *copy, const struct version *now)
{
    return copy->is_closed &&
           (!version_equal(now, &copy->version) || digest_of(copy->path) != copy->digest);
}

int copies_remove(void)
{
    int staying = 0;
    for (; latest; latest = latest->earlier) {
        struct version now;
        if (latest->is_folder)
            staying += SYS(rmdir, latest->path) == -ENOTEMPTY;
        else if (version_of_path(latest->path, &now))
            staying += was_changed(latest, &now) || SYS(unlink, latest->path) < 0;
    }
    return staying;
}
