/* crew SET_UP ROUNDS MAIN [WORKER...]: the main thread faults SET_UP times in code of its own.
 * Then, in each round, it and a new thread for each WORKER fault so many times in one function. All
 * sleep until the round is over. */
#include <pthread.h>
#include <string.h>

#include "tests/programs/touch.h"

enum { THREAD_LIMIT = 64, FIRST_WORKER = 4 };

static pthread_barrier_t barrier;

static void *work(void *pages)
{
    pthread_barrier_wait(&barrier);
    touch_pages(atol(pages));
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void set_up(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages != MAP_FAILED && madvise(pages, size, MADV_NOHUGEPAGE) == 0)
        memset(pages, 1, size);
}

int main(int argc, char **argv)
{
    pthread_t threads[THREAD_LIMIT];
    int workers = argc - FIRST_WORKER;
    if (workers < 0 || workers > THREAD_LIMIT)
        return 2;
    set_up(atol(argv[1]) * PAGE);
    pthread_barrier_init(&barrier, NULL, workers + 1);
    for (int round = atoi(argv[2]); round > 0; round--) {
        for (int i = 0; i < workers; i++)
            pthread_create(&threads[i], NULL, work, argv[FIRST_WORKER + i]);
        work(argv[FIRST_WORKER - 1]);
        for (int i = 0; i < workers; i++)
            pthread_join(threads[i], NULL);
    }
    return 0;
}
