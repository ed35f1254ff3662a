/* stalls SECONDS: two pinned threads gather, and add up the time in which they are held up. Prints
 * the sum as a percentage of the run, which is what a program with barriers would lose at worst. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/programs/gather_sum.h"

enum { COUNT = 2048, LINE_INTS = 16 };

/* A stall is several times a pass. Longer gaps are the turns that the kernel takes from real-time
 * threads for the machine's other work. */
enum { STALL_NS = 4000, OTHERS_TURN_NS = 5000000 };

static int table[COUNT], indices[COUNT];
static long run_ns;
static pthread_barrier_t pinned;

struct worker {
    int cpu;
    long lost_ns;
};

static long now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void *work(void *context)
{
    struct worker *worker = context;
    cpu_set_t cpus = {0};
    CPU_SET(worker->cpu, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    pthread_barrier_wait(&pinned);
    for (long start = now_ns(), before = start, after; before - start < run_ns; before = after) {
        if (gather_sum(table, indices, COUNT))
            abort();
        after = now_ns();
        long gap_ns = after - before;
        worker->lost_ns += gap_ns > STALL_NS && gap_ns < OTHERS_TURN_NS ? gap_ns : 0;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    run_ns = (long)(atof(argv[1]) * 1e9);
    for (int i = 0; i < COUNT; i++)
        indices[i] = i * LINE_INTS % COUNT;
    struct worker workers[] = {{0}, {1}};
    pthread_barrier_init(&pinned, NULL, 2);
    pthread_t other;
    pthread_create(&other, NULL, work, &workers[1]);
    work(&workers[0]);
    pthread_join(other, NULL);
    printf("%.2f\n", 100.0 * (double)(workers[0].lost_ns + workers[1].lost_ns) / (double)run_ns);
    return 0;
}
