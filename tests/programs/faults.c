/* faults THREADS PAGES STEP [wait]: thread i faults PAGES + i * STEP times, and prints its id and
 * that number. With `wait`, the threads exist first, and start when a line is read. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/programs/touch.h"

enum { THREAD_LIMIT = 1024, PAGES_IN_A_TURN = 100 };

static pthread_barrier_t start;

struct worker {
    pthread_t thread;
    long pages;
    int tid;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    worker->tid = gettid();
    pthread_setname_np(pthread_self(), "worker");
    pthread_barrier_wait(&start);
    for (long left = worker->pages; left > 0; left -= PAGES_IN_A_TURN) {
        touch_pages(left < PAGES_IN_A_TURN ? left : PAGES_IN_A_TURN);
        sched_yield(); /* threads that take turns on a CPU are what moves counters between them */
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static struct worker workers[THREAD_LIMIT];
    int count = argc >= 4 ? atoi(argv[1]) : 0;
    if (count < 1 || count > THREAD_LIMIT)
        return 2;
    pthread_barrier_init(&start, NULL, count + 1);
    for (int i = 0; i < count; i++) {
        workers[i].pages = atol(argv[2]) + i * atol(argv[3]);
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    if (argc > 4) {
        fputs("ready\n", stderr);
        getchar();
    }
    pthread_barrier_wait(&start);
    for (int i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        printf("%d %ld\n", workers[i].tid, workers[i].pages);
    }
    return 0;
}
