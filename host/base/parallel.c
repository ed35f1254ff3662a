#include "host/base/parallel.h"

#include <glib.h>
#include <sched.h>
#include <stdatomic.h>

enum { THREAD_LIMIT = 16 }; /* the jobs are short, and more would only cost memory */

struct team {
    size_t count;
    void (*job)(size_t, void *);
    void (*finish)(size_t, void *); /* or NULL */
    void *context;
    atomic_size_t next;

    GMutex lock;
    GCond turn;
    size_t finished;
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

static void finish_in_turn(struct team *team, size_t index)
{
    g_mutex_lock(&team->lock);
    while (team->finished != index)
        g_cond_wait(&team->turn, &team->lock);
    team->finish(index, team->context);
    team->finished++;
    g_cond_broadcast(&team->turn);
    g_mutex_unlock(&team->lock);
}

static void *take_jobs(void *data)
{
    struct team *team = data;
    for (size_t index; (index = team->next++) < team->count;) {
        team->job(index, team->context);
        if (team->finish)
            finish_in_turn(team, index);
    }
    return NULL;
}

void parallel_in_order(size_t count, size_t most_threads, void (*job)(size_t index, void *context),
                       void (*finish)(size_t index, void *context), void *context)
{
    struct team team = {count, job, finish, context};
    g_mutex_init(&team.lock);
    g_cond_init(&team.turn);
    GThread *threads[THREAD_LIMIT];
    size_t wanted = MIN(count, most_threads), started = 0;
    if (wanted > 1)
        wanted = MIN(wanted, count_threads());
    /* Where the system refuses a thread, the others do its part. */
    while (started + 1 < wanted &&
           (threads[started] = g_thread_try_new("micprof", take_jobs, &team, NULL)))
        started++;
    take_jobs(&team);
    while (started)
        g_thread_join(threads[--started]);
    g_cond_clear(&team.turn);
    g_mutex_clear(&team.lock);
}

void parallel_for(size_t count, void (*job)(size_t index, void *context), void *context)
{
    parallel_in_order(count, THREAD_LIMIT, job, NULL, context);
}
