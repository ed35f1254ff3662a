#include "host/cli/live.h"

#include <stdatomic.h>
#include <time.h>

/* A large program gets fewer redraws, so that they take a fifth of a CPU at most. */
enum { LEAST_PAUSE_US = 400000, PAUSE_PER_WORK = 4 };

struct live {
    int fd;
    struct footer *footer;
    GThread *thread;
    GAsyncQueue *endings;
    atomic_size_t size;
};

/* Not the clock's time, which goes on after Ctrl-Z. */
static int64_t own_cpu_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

static void *watch_capture(void *data)
{
    struct live *live = data;
    AUTO(watch) *watch = watch_new(live->fd);
    size_t seen = 0;
    for (int64_t work_us = 0; !g_async_queue_timeout_pop(
             live->endings, MAX(LEAST_PAUSE_US, PAUSE_PER_WORK * work_us));) {
        int64_t start_us = own_cpu_us();
        size_t size = atomic_load(&live->size);
        struct glance *glance = size > seen ? watch_glance(watch, size) : NULL;
        if (glance)
            footer_set_glance(live->footer, glance);
        seen = size;
        work_us = own_cpu_us() - start_us;
    }
    return NULL;
}

struct live *live_new(int fd, struct footer *footer)
{
    struct live *live = g_new(struct live, 1);
    *live = (struct live){.fd = fd, .footer = footer, .endings = g_async_queue_new()};
    live->thread = g_thread_new("live", watch_capture, live);
    return live;
}

void live_free(struct live *live)
{
    if (!live)
        return;
    g_async_queue_push(live->endings, live);
    g_thread_join(live->thread);
    g_async_queue_unref(live->endings);
    g_free(live);
}

void live_advance(struct live *live, size_t size)
{
    atomic_store(&live->size, size);
}
