/* Something to profile on a card with no compiler for it: every thread sums random elements of one
 * table, and checks the sums of each pass. */
#include "kernels/card/pass.h"
#include "kernels/card/program.h"
#include "kernels/card/threads.h"
#include "kernels/random.h"
#include "mic_agent/runtime.h"

enum {
    TABLE_SEED = 1,
    INDEX_SEED = 2,
    READS_A_LINE = 4,      /* so that a pass reaches 98% of the table's cache lines */
    FEWEST_VECTORS = 1024, /* so that a pass outlasts the look at the clock after it */
    DEFAULT_SECONDS = 2,
};

const char program_name[] = "gather";

static const char help[] =
    "Usage: gather [OPTION...]\n"
    "Sum random elements of a table on pinned threads, and check the result.\n\n"
    "  --threads N        Threads (default: one a CPU), spread evenly over the CPUs\n"
    "  --cpu N            The first thread's CPU (default: the second one)\n"
    "  --footprint BYTES  Size of the table, such as 32K or 1G (default: 128M)\n"
    "  --seconds N        How long to go on (default: 2)\n"
    "  --passes N         Stop once each thread has made N passes over its indices\n\n"
    "Exit status: 0 right result, 1 wrong result or failure, 2 wrong usage.";

static uint64_t threads, first_cpu = THREADS_ANY_CPU, footprint = 128 << 20, seconds, passes;

static uint32_t *table;
static uint64_t elements, vectors_a_thread;
static uint64_t start_ns, passes_done;

static uint32_t element_at(uint64_t index)
{
    return (uint32_t)random_at(TABLE_SEED, index);
}

static void fill_table(uint32_t thread)
{
    uint64_t end = elements * (thread + 1) / threads;
    for (uint64_t index = elements * thread / threads; index < end; index++)
        table[index] = element_at(index);
}

/* Also works out what a pass must give, without reading the table. */
static void fill_indices(uint32_t thread, struct lanes *indices, struct lanes *expected)
{
    uint64_t position = thread * vectors_a_thread * KNC_LANES;
    for (struct lanes *vector = indices; vector < indices + vectors_a_thread; vector++) {
        for (int i = 0; i < KNC_LANES; i++) {
            vector->lane[i] = random_below(INDEX_SEED, position++, elements);
            expected->lane[i] += element_at(vector->lane[i]);
        }
    }
}

static void check(uint32_t thread, const struct lanes *sums, const struct lanes *expected)
{
    for (int i = 0; i < KNC_LANES; i++)
        if (sums->lane[i] != expected->lane[i])
            program_fail(EXIT_FAILED, "wrong result: lane # of thread # is #, not #", NULL,
                         NUMBERS(i, thread, sums->lane[i], expected->lane[i]));
}

static uint64_t elapsed_ms(void)
{
    return (sys_now_ns() - start_ns) / NS_PER_MS;
}

static void work(uint32_t thread)
{
    struct lanes *indices = program_allocate(vectors_a_thread * sizeof *indices);
    struct lanes expected = {0}, sums;
    fill_table(thread);
    fill_indices(thread, indices, &expected);
    __atomic_store_n(&start_ns, sys_now_ns(), __ATOMIC_RELAXED); /* the last to be ready sets it */
    threads_meet();

    uint64_t done = 0;
    do {
        gather_pass(&sums, table, indices, indices + vectors_a_thread);
        check(thread, &sums, &expected);
    } while (++done != passes && (!seconds || elapsed_ms() < seconds * 1000));
    __atomic_add_fetch(&passes_done, done, __ATOMIC_RELAXED);
}

int main(int argc, char **argv, char **environment)
{
    static const struct number_option options[] = {
        {"--threads", 1, THREADS_LIMIT, &threads},
        {"--cpu", 0, THREADS_LIMIT - 1, &first_cpu},
        {"--footprint", KNC_VECTOR_BYTES, (uint64_t)8 << 30, &footprint}, /* 2^31 elements */
        {"--seconds", 1, 1 << 20, &seconds},
        {"--passes", 1, 1 << 30, &passes},
        {0},
    };
    (void)environment;
    program_parse(argv + (argc > 0), options, help);
    threads = threads ?: threads_available();
    if (!seconds && !passes)
        seconds = DEFAULT_SECONDS;

    elements = footprint / sizeof *table;
    table = program_allocate(footprint);
    vectors_a_thread = footprint / KNC_VECTOR_BYTES * READS_A_LINE / KNC_LANES / threads;
    if (vectors_a_thread < FEWEST_VECTORS)
        vectors_a_thread = FEWEST_VECTORS;

    threads_run(threads, first_cpu, work);
    program_say(
        1, "gather: # thread@, # KiB table, # gathers of # in # ms, all sums right",
        threads == 1 ? "" : "s",
        NUMBERS(threads, footprint >> 10, passes_done * vectors_a_thread, KNC_LANES, elapsed_ms()));
    return 0;
}
