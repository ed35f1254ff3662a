/* Threads that share caches or lines. Usage: sharing KIND THREADS LINES */
#include <immintrin.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "tests/model/lines.h"

enum { PASSES = 4, ROUNDS = 50, THREAD_LIMIT = 8, FREE_WRITES = 100000 };

LINE_LOOP(warm, READ)
LINE_LOOP(reread, READ)
LINE_LOOP(produce, WRITE)
LINE_LOOP(consume, READ)
LINE_LOOP(increment, "incl (%0)")

static const char *kind;
static long lines;
static char *memory;

static pthread_barrier_t barrier;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static _Alignas(LINE) atomic_long step;

static void await_step(long wanted)
{
    if (is(kind, "signal")) {
        pthread_mutex_lock(&mutex);
        while (step != wanted)
            pthread_cond_wait(&changed, &mutex);
        pthread_mutex_unlock(&mutex);
    } else if (is(kind, "pause")) {
        while (step != wanted)
            _mm_pause();
    } else if (is(kind, "yield")) {
        while (step != wanted)
            sched_yield();
    } else {
        while (step != wanted)
            continue;
    }
}

static void reach_step(long reached)
{
    if (!is(kind, "signal")) {
        atomic_store_explicit(&step, reached, memory_order_release);
        return;
    }
    pthread_mutex_lock(&mutex);
    step = reached;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&mutex);
}

/* The first thread writes the lines and the second reads them, in turns. */
static void hand_over(long thread)
{
    for (long turn = 0; turn < 2 * PASSES; turn++) {
        if (is(kind, "barrier"))
            pthread_barrier_wait(&barrier);
        if (turn % 2 != thread)
            continue;
        if (!is(kind, "barrier"))
            await_step(turn);
        (thread ? consume : produce)(memory, lines, LINE, 1);
        reach_step(turn + 1);
    }
}

static void *work(void *number)
{
    long thread = (long)number;
    pthread_barrier_wait(&barrier);
    if (is(kind, "private") || is(kind, "common")) {
        const char *start = memory + (is(kind, "private") ? thread * HUGE_PAGE : 0);
        warm(start, lines, LINE, 1);
        pthread_barrier_wait(&barrier);
        reread(start, lines, LINE, PASSES);
    } else if (is(kind, "alternate")) { /* their counters are so many lines apart, or adjacent */
        for (long turn = 0; turn < 2 * ROUNDS; turn++, pthread_barrier_wait(&barrier))
            if (turn % 2 == thread)
                increment(memory + thread * (lines * LINE + 4), 1, LINE, 1);
    } else if (is(kind, "contend")) {
        increment(memory + thread * (lines * LINE + 4), 1, LINE, FREE_WRITES);
    } else {
        hand_over(thread);
    }
    pthread_barrier_wait(&barrier);
    return NULL;
}

int main(int argc, char **argv)
{
    long count = argc == 4 ? atol(argv[2]) : 0;
    if (count < 1 || count > THREAD_LIMIT)
        return 2;
    kind = argv[1];
    lines = atol(argv[3]);
    memory = fresh_memory(THREAD_LIMIT * HUGE_PAGE);
    pthread_barrier_init(&barrier, NULL, count);
    pthread_t threads[THREAD_LIMIT];
    for (long i = 1; i < count; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    work(0);
    for (long i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
