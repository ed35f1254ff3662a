#include "host/record/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/capture/frames.h"

static bool fail_to_write(const char *path, GError **error)
{
    return error_fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

/* Only a capture may ever be deleted, be it damaged or cut off inside its first bytes. */
static bool may_be_replaced(const char *path)
{
    g_autoptr(GBytes) bytes = file_map(path, NULL);
    return bytes ? frames_begin_a_capture(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
                 : access(path, F_OK) < 0;
}

/* /dev/null is not one, even where the command writes to it too. */
static bool is_stream(const struct stat *file, int fd)
{
    struct stat stream;
    return fstat(fd, &stream) == 0 && stream.st_dev == file->st_dev &&
           stream.st_ino == file->st_ino && (!S_ISCHR(file->st_mode) || isatty(fd));
}

static bool check_existing(const char *path, const struct stat *file, GError **error)
{
    if (is_stream(file, STDOUT_FILENO) || is_stream(file, STDERR_FILENO))
        return error_usage(
            error, "-o needs a file of its own: %s is standard %s, which belongs to the command",
            path, is_stream(file, STDOUT_FILENO) ? "output" : "error");
    if (!S_ISREG(file->st_mode))
        return true;
    if (access(path, R_OK | W_OK) < 0)
        return fail_to_write(path, error);
    return may_be_replaced(path) || error_usage(error,
                                                "%s is not a micprof capture, so it will not be "
                                                "replaced: choose another name with -o",
                                                path);
}

struct output *output_create(const char *path, GError **error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !check_existing(path, &status, error))
        return NULL;
    AUTO(output) *output = g_new0(struct output, 1);
    if (exists && !S_ISREG(status.st_mode)) {
        output->path = g_strdup(path);
        output->fd = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        /* A symbolic link goes on pointing at the capture. */
        bool is_link = exists && g_file_test(path, G_FILE_TEST_IS_SYMLINK);
        output->path = (is_link ? realpath(path, NULL) : NULL) ?: g_strdup(path);
        char *draft = g_strconcat(output->path, ".XXXXXX", NULL);
        output->fd = mkostemp(draft, O_CLOEXEC);
        if (output->fd >= 0)
            output->draft = g_steal_pointer(&draft);
        g_free(draft);
    }
    if (output->fd < 0) {
        fail_to_write(path, error);
        return NULL;
    }
    return g_steal_pointer(&output);
}

void output_free(struct output *output)
{
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    if (output->draft)
        unlink(output->draft);
    g_free(output->path);
    g_free(output->draft);
    g_free(output->earlier);
    g_free(output);
}

static char *free_name_beside(const char *path)
{
    char *name = g_strconcat(path, ".old", NULL);
    for (unsigned number = 2; access(name, F_OK) == 0; number++) {
        g_free(name);
        name = g_strdup_printf("%s.old%u", path, number);
    }
    return name;
}

bool output_publish(struct output *output, GError **error)
{
    if (!output->draft)
        return true;
    file_mark_growing(output->fd);
    g_autofree char *earlier = free_name_beside(output->path);
    if (rename(output->path, earlier) == 0)
        output->earlier = g_steal_pointer(&earlier);
    else if (errno != ENOENT)
        return fail_to_write(output->path, error);
    if (rename(output->draft, output->path) < 0)
        return fail_to_write(output->path, error);
    g_clear_pointer(&output->draft, g_free);
    return true;
}

void output_settle(struct output *output)
{
    g_autofree char *old = g_strconcat(output->path, ".old", NULL);
    if (output->earlier && may_be_replaced(old) && rename(output->earlier, old) == 0) {
        g_free(output->earlier);
        output->earlier = g_steal_pointer(&old);
    }
}
