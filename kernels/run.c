#include "kernels/run.h"

#include "kernels/kernel.h"
#include "kernels/team.h"

#include <float.h>
#include <math.h>
#include <omp.h>

/* Keeps a tiny problem from spending minutes in barriers. */
enum { MAX_DEFAULT_PASSES = 1000 };

static size_t default_passes(const struct kernel *kernel, const struct workload *workload)
{
    double cost = (double)(workload->operations + workload->items);
    return (size_t)fmin(ceil(kernel->default_operations / cost), MAX_DEFAULT_PASSES);
}

static void zero_results(const struct workload *workload)
{
#pragma omp parallel for
    for (size_t i = 0; i < workload->result_count; i++)
        workload->results[i] = 0;
}

/* The first item with at least so much work before it. */
static size_t item_at(const struct workload *workload, size_t work)
{
    size_t low = 0, high = workload->items;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (workload->work_before[middle] < work)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct range share_of(const struct workload *workload, int thread, int threads)
{
    if (!workload->work_before)
        return team_share(workload->items, thread, threads);
    struct range work = team_share(workload->work_before[workload->items], thread, threads);
    return (struct range){item_at(workload, work.begin), item_at(workload, work.end)};
}

static void run_passes(form_loop *loop, const struct workload *workload, size_t passes)
{
#pragma omp parallel
    {
        struct range share = share_of(workload, omp_get_thread_num(), omp_get_num_threads());
        for (size_t pass = 0; pass < passes; pass++) {
            loop(workload->data, share.begin, share.end);
            /* Without it, threads that share a CPU would each rerun a share that fits the cache. */
#pragma omp barrier
        }
    }
}

static struct expectation expect_after(const struct kernel *kernel, const void *data, size_t result,
                                       size_t passes)
{
    struct expectation once = kernel->expect(data, result);
    double times = kernel->accumulates ? (double)passes : 1;
    double total = once.value * times;
    return (struct expectation){total, (once.tolerance + DBL_EPSILON * fabs(total)) * times};
}

static bool check_results(const struct kernel *kernel, const struct workload *workload,
                          size_t passes, struct failure *failure)
{
    size_t wrong = 0, first = workload->result_count;

#pragma omp parallel for reduction(+ : wrong) reduction(min : first)
    for (size_t i = 0; i < workload->result_count; i++) {
        struct expectation expected = expect_after(kernel, workload->data, i, passes);
        if (fabs(workload->results[i] - expected.value) <= expected.tolerance)
            continue;
        wrong++;
        first = i < first ? i : first;
    }
    if (!wrong)
        return true;
    return failure_set(failure, "%zu of %zu results are wrong: number %zu is %.17g, not %.17g",
                       wrong, workload->result_count, first, workload->results[first],
                       expect_after(kernel, workload->data, first, passes).value);
}

/* Weighted, so that results in the wrong places change it. */
static double checksum(const struct workload *workload)
{
    double sum = 0;
    for (size_t i = 0; i < workload->result_count; i++)
        sum += workload->results[i] * (int)(1 + 2 * (i % 8));
    return sum;
}

static bool run_workload(const struct options *options, const struct workload *workload,
                         struct outcome *outcome, struct failure *failure)
{
    const struct kernel *kernel = options->kernel;
    size_t passes = options->repeat ? options->repeat : default_passes(kernel, workload);
    form_loop *mended = kernel->mended_loops[options->mend][options->form];

    zero_results(workload);
    double start = omp_get_wtime();
    if (options->offload)
        outcome->threads = kernel->offload(workload, passes, options->threads);
    else
        run_passes(mended ? mended : kernel->loops[options->form], workload, passes);
    outcome->seconds = omp_get_wtime() - start;
    outcome->passes = passes;
    outcome->operations = (double)workload->operations * (double)passes;
    outcome->checksum = checksum(workload);
    return check_results(kernel, workload, passes, failure);
}

bool run_kernel(const struct options *options, struct outcome *outcome, struct failure *failure)
{
    const char *obstacle = form_obstacle(options->form);
    if (obstacle)
        return failure_set(failure, "cannot run --isa %s: %s; use --isa %s",
                           form_names[options->form], obstacle, form_names[form_widest()]);

    outcome->threads = team_start(options->threads);
    /* A target region that falls back to the host starts new threads, which would all inherit the
     * one CPU of a pinned main thread. */
    if (!options->offload && !team_pin(outcome->threads, failure))
        return false;

    struct workload workload = {.threads = outcome->threads, .arena.pages = options->pages};
    bool right = options->kernel->set_up(&workload, options, failure) &&
                 run_workload(options, &workload, outcome, failure);
    arena_free(&workload.arena);
    return right;
}
