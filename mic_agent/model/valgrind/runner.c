#include "mic_agent/model/valgrind/runner.h"

#include "mic_agent/model/memory.h"
#include "mic_agent/model/placement.h"
#include "mic_agent/model/valgrind/report.h"

struct machine machine;
struct runner *runners[MODEL_THREAD_LIMIT];
unsigned runner_end;

/* A balanced placement depends on the number of threads, so a new one may move the others. */
static void seat_all(void)
{
    FOR_EACH_RUNNER (runner) {
        unsigned seat = placement_seat(&machine.settings, runner->strand.index, runner_end);
        if (runner->strand.core && seat != runner->strand.seat)
            report_progress(runner);
        strand_seat(&runner->strand, seat);
    }
}

struct runner *runner_new(void)
{
    unsigned index = 0;
    while (index < runner_end && runners[index])
        index++;
    if (index == MODEL_THREAD_LIMIT)
        return NULL;
    runner_end += index == runner_end;
    struct runner *runner = runners[index] = model_allocate(sizeof *runner);
    strand_start(&runner->strand, &machine, index);
    seat_all();
    return runner;
}

void runner_free(struct runner *runner)
{
    runners[runner->strand.index] = NULL;
    while (runner_end && !runners[runner_end - 1])
        runner_end--;
    sites_clear(&runner->strand.sites);
    model_free(runner);
}

void runner_make_first(struct runner *runner)
{
    runners[runner->strand.index] = NULL;
    runners[0] = runner;
    runner->strand.index = 0;
    runner_end = 1;
    seat_all();
}

unsigned runner_cpu(const struct runner *runner)
{
    return placement_cpu(machine.settings.cores, runner->strand.seat);
}
