#include "host/capture/tail.h"

#include <sys/mman.h>
#include <sys/stat.h>

struct view {
    void *start;
    size_t size;
};

struct tail {
    int fd;
    GArray *views; /* struct view; the capture points into all of them */
    struct view newest;
    struct capture *capture;
};

struct tail *tail_new(int fd)
{
    struct tail *tail = g_new(struct tail, 1);
    *tail = (struct tail){fd, g_array_new(false, false, sizeof(struct view))};
    return tail;
}

void tail_free(struct tail *tail)
{
    if (!tail)
        return;
    capture_free(tail->capture);
    for (guint i = 0; i < tail->views->len; i++) {
        struct view view = g_array_index(tail->views, struct view, i);
        munmap(view.start, view.size);
    }
    g_array_unref(tail->views);
    g_free(tail);
}

/* A mapping may reach past the end of its file, which then grows into it. */
static bool make_room(struct tail *tail, size_t size)
{
    if (size <= tail->newest.size)
        return true;
    struct view view = {mmap(NULL, 2 * size, PROT_READ, MAP_SHARED, tail->fd, 0), 2 * size};
    if (view.start == MAP_FAILED)
        return false;
    g_array_append_val(tail->views, view);
    tail->newest = view;
    return true;
}

struct capture *tail_read(struct tail *tail, size_t size)
{
    struct stat status;
    if (fstat(tail->fd, &status) < 0 || (size_t)status.st_size < size || !make_room(tail, size))
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_static(tail->newest.start, size);
    if (tail->capture)
        capture_extend(tail->capture, bytes);
    else
        tail->capture = capture_parse(bytes, NULL);
    if (tail->capture)
        tail->capture->is_growing = !tail->capture->has_end;
    return tail->capture;
}
