/* two_phases THREADS SECONDS SECONDS: one gather touches 1 line for the first time, and 8 lines for
 * the second. The threads meet after each step. Prints how many steps they made. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/programs/gather_sum.h"

enum { COUNT = 4096, PASSES = 400, LINE_INTS = 16, THREAD_LIMIT = 64, OVER = 2 };

static _Alignas(64) int table[COUNT * LINE_INTS];
static int indices[2][COUNT];
static pthread_barrier_t barrier;
static double ends[2];
static int phase;
static long steps;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *work(void *is_main)
{
    while (phase != OVER) {
        for (int pass = 0; pass < PASSES; pass++)
            if (gather_sum(table, indices[phase], COUNT))
                abort();
        pthread_barrier_wait(&barrier);
        if (is_main) {
            steps++;
            phase += now() > ends[phase];
        }
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int threads = argc == 4 ? atoi(argv[1]) : 0;
    if (threads < 1 || threads > THREAD_LIMIT)
        return 2;
    for (int i = 0; i < COUNT; i++) {
        indices[0][i] = i;
        indices[1][i] = i * LINE_INTS;
    }
    ends[0] = now() + atof(argv[2]);
    ends[1] = ends[0] + atof(argv[3]);
    pthread_barrier_init(&barrier, NULL, threads);
    pthread_t others[THREAD_LIMIT];
    for (int i = 1; i < threads; i++)
        pthread_create(&others[i], NULL, work, NULL);
    work(&barrier);
    for (int i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
    printf("%ld\n", steps);
    return 0;
}
