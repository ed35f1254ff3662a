/* What `micprof calibrate` runs on a target: loops whose accesses are known, timed or counted. */
#include <linux/time.h>

#include "kernels/card/calibrate/partner.h"
#include "kernels/card/calibrate/statuses.h"
#include "kernels/card/program.h"
#include "kernels/card/threads.h"
#include "mic_agent/runtime.h"

/* A slice is far longer than a look at the clock, and far shorter than a turn on a busy CPU. */
enum { SLICES = 16, SLICE_NS = 150000, WARMING_STEPS = 1 << 16 };

const char program_name[] = "calibrate";

static const char help[] =
    "Usage: calibrate LOOP:BYTES[:LINES]... [OPTION...]\n"
    "Time each loop, and print picoseconds a step; or with --steps, only run it.\n\n"
    "  --cpu N        Where to run\n"
    "  --other-cpu N  Where the partner of a remote loop runs\n"
    "  --memory BYTES Footprints from this size on are not meant to be cached\n"
    "  --rounds N     How often to time each\n"
    "  --steps N      A multiple of 16\n\n"
    "Loops: read, update and write, each also with -remote; read-small-pages, stream, code,\n"
    "gather (which takes LINES), vector, lone-load, lone-gather, lone-prefetch, lone-prefetch-l2.";

static uint64_t cpu = THREADS_ANY_CPU, other_cpu = THREADS_ANY_CPU, rounds = 1, fixed_steps;
static uint64_t memory_bytes = UINT64_MAX;
static char **first_word, **end_of_words;

static uint64_t cpu_time_ns(void)
{
    struct timespec now;
    SYS(clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static uint64_t time_slice(struct exercise *exercise, uint64_t steps)
{
    if (exercise_is_remote(exercise))
        partner_ask(exercise);
    uint64_t start_ns = cpu_time_ns();
    exercise_run(exercise, steps);
    return cpu_time_ns() - start_ns;
}

/* A slow walk would lose a shared cache to other programs as fast as it filled it. The steps then
 * leave the nearer caches as the loop itself does. */
static void refill(struct exercise *exercise, uint64_t steps)
{
    if (exercise->bytes >= memory_bytes || exercise_is_remote(exercise))
        return;
    exercise_refresh(exercise);
    exercise_run(exercise, steps);
}

/* Finds how many steps make a slice. A remote line is remote only once. */
static uint64_t warm_up(struct exercise *exercise)
{
    uint64_t steps = UNROLLED_STEPS;
    if (exercise_is_remote(exercise))
        return exercise_lines(exercise);
    exercise_run(exercise, WARMING_STEPS);
    refill(exercise, steps);

    /* One long slice may have been interrupted. */
    for (int long_slices = 0; long_slices < 2;) {
        long_slices = time_slice(exercise, steps) < SLICE_NS ? 0 : long_slices + 1;
        steps *= long_slices ? 1 : 2;
    }
    return steps;
}

/* The lower quartile of the slices: others' work only adds time, but the least may be a fluke. */
static uint64_t picoseconds_a_step(struct exercise *exercise)
{
    uint64_t steps = warm_up(exercise), sorted[SLICES];
    for (int count = 0; count < SLICES; count++) {
        refill(exercise, steps);
        uint64_t ns = time_slice(exercise, steps);
        int place = count;
        for (; place && sorted[place - 1] > ns; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = ns;
    }
    return sorted[SLICES / 4] * 1000 / steps;
}

static void run_fixed_steps(struct exercise *exercise)
{
    if (!exercise_is_remote(exercise)) {
        exercise_run(exercise, fixed_steps);
        return;
    }
    uint64_t lines = exercise_lines(exercise);
    for (uint64_t done = 0; done < fixed_steps; done += lines) {
        partner_ask(exercise);
        exercise_run(exercise, lines);
    }
}

static void perform(const char *word)
{
    struct exercise exercise;
    exercise_parse(&exercise, word);
    if (exercise_is_remote(&exercise) && other_cpu == THREADS_ANY_CPU)
        program_fail(EXIT_USAGE, "@ needs --other-cpu", word, NULL);
    if (!exercise_can_run(&exercise)) {
        if (fixed_steps)
            program_fail(EXIT_LACKS_VECTORS, "@ needs AVX2", word, NULL);
        return;
    }
    exercise_begin(&exercise);
    if (fixed_steps)
        run_fixed_steps(&exercise);
    else
        program_say(1, "@ #", word, NUMBERS(picoseconds_a_step(&exercise)));
    exercise_end(&exercise);
}

/* Every round takes each loop in turn, so that the rounds of one loop span the whole run. */
static void work(uint32_t thread)
{
    if (thread) {
        threads_move_to(other_cpu);
        partner_serve(!fixed_steps);
        return;
    }
    for (uint64_t round = 0; round < rounds; round++)
        for (char **word = first_word; word < end_of_words; word++)
            perform(*word);
    if (other_cpu != THREADS_ANY_CPU)
        partner_ask(NULL);
}

int main(int argc, char **argv, char **environment)
{
    static const struct number_option options[] = {
        {"--cpu", 0, THREADS_LIMIT - 1, &cpu},
        {"--other-cpu", 0, THREADS_LIMIT - 1, &other_cpu},
        {"--memory", 1, UINT32_MAX, &memory_bytes},
        {"--rounds", 1, 1000, &rounds},
        {"--steps", UNROLLED_STEPS, (uint64_t)1 << 40, &fixed_steps},
        {0},
    };
    (void)environment;
    first_word = end_of_words = argv + (argc > 0);
    while (*end_of_words && **end_of_words != '-')
        end_of_words++;
    program_parse(end_of_words, options, help);
    if (fixed_steps % UNROLLED_STEPS)
        program_fail(EXIT_USAGE, "--steps takes a multiple of #", NULL, NUMBERS(UNROLLED_STEPS));
    threads_run(other_cpu == THREADS_ANY_CPU ? 1 : 2, cpu, work);
    return 0;
}
