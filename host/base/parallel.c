#include "host/base/parallel.h"

#include <glib.h>
#include <sched.h>
#include <stdatomic.h>

enum { THREAD_LIMIT = 16 }; /* the jobs are short, and more would only cost memory */

struct team {
    size_t count;
    void (*job)(size_t, void *);
    void *context;
    atomic_size_t next;
};

static size_t count_threads(void)
{
    const char *wanted = g_getenv("MICPROF_THREADS");
    cpu_set_t cpus;
    size_t count = wanted ? g_ascii_strtoull(wanted, NULL, 10) : 0;
    if (!count)
        count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : THREAD_LIMIT;
    return MIN(count, THREAD_LIMIT);
}

static void *take_jobs(void *data)
{
    struct team *team = data;
    for (size_t index; (index = team->next++) < team->count;)
        team->job(index, team->context);
    return NULL;
}

void parallel_for(size_t count, void (*job)(size_t index, void *context), void *context)
{
    struct team team = {count, job, context};
    GThread *threads[THREAD_LIMIT];
    size_t wanted = MIN(count, count_threads()), started = 0;
    /* Where the system refuses a thread, the others do its part. */
    while (started + 1 < wanted &&
           (threads[started] = g_thread_try_new("micprof", take_jobs, &team, NULL)))
        started++;
    take_jobs(&team);
    while (started)
        g_thread_join(threads[--started]);
}
