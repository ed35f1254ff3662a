#include "host/calibrate/rig.h"

#include <sched.h>

#include "host/base/error.h"
#include "host/base/rounding.h"
#include "host/doctor/overheard.h"
#include "host/doctor/workload.h"
#include "host/stat/layout.h"
#include "kernels/card/calibrate/statuses.h"

enum { LEAST_MEMORY_BYTES = 16 << 20, MOST_MEMORY_BYTES = 1 << 30, FEWEST_BYTES = 4096 };

static struct workload *new_workload(const struct rig *rig, const char *arguments,
                                     struct request *request)
{
    g_autoptr(GString) options = g_string_new(arguments);
    if (rig->run)
        g_string_append_printf(options, " --cpu %u", rig->cpu);
    if (strstr(arguments, "-remote:"))
        g_string_append_printf(options, " --other-cpu %d", rig->other_cpu);
    return workload_new(rig->endpoint, "calibrate", rig->takes_k1om, options->str, request);
}

/* Takes over `failure`, which may be NULL. */
static bool check_ending(const struct progress *progress, const char *printed, GError *failure,
                         GError **error)
{
    g_autoptr(GError) cause = failure;
    g_autofree char *said = overheard_summary(printed);
    if (workload_was_interrupted(progress) || progress->stop_signal)
        return error_fail(error, "interrupted");
    if (cause)
        g_set_error(error, cause->domain == LAYOUT_LACKS_EVENT ? RIG_UNAVAILABLE : MICPROF_ERROR,
                    ERROR_FAILED, "%s%s", cause->message, said);
    else if (progress->signal)
        error_fail(error, "the loops were ended by signal %d (%s)%s", progress->signal,
                   g_strsignal(progress->signal), said);
    else if (progress->exit_status == EXIT_LACKS_VECTORS)
        g_set_error(error, RIG_UNAVAILABLE, ERROR_FAILED, "the loop needs AVX2");
    else if (progress->exit_status)
        error_fail(error, "the loops ended with status %d%s", progress->exit_status, said);
    return !cause && !progress->exit_status;
}

struct stat_result *rig_count(const struct rig *rig, const char *arguments, const char *events,
                              char **printed, GError **error)
{
    struct request request = {.events = events};
    AUTO(workload) *workload = new_workload(rig, arguments, &request);
    struct stat_job job = {rig->endpoint, &request, .repeats = true,
                           .topology = rig->run && !rig->is_model ? rig->run->topology : NULL};
    struct progress progress;
    GError *failure = NULL;
    struct overheard overheard;
    overheard_begin(&overheard);
    AUTO(stat_result) *result = stat_run(&job, &progress, &failure);
    g_autofree char *text = overheard_end_whole(&overheard);
    if (!check_ending(&progress, text, failure, error))
        return NULL;
    if (printed)
        *printed = g_steal_pointer(&text);
    return g_steal_pointer(&result);
}

struct capture *rig_sample(const struct rig *rig, const char *arguments, const char *event,
                           uint64_t period, GError **error)
{
    struct request request = {.events = event, .period = period};
    AUTO(workload) *workload = new_workload(rig, arguments, &request);
    struct progress progress = {0};
    GError *failure = NULL;
    struct overheard overheard;
    overheard_begin(&overheard);
    AUTO(capture) *capture = workload_record(rig->endpoint, &request, &progress, &failure);
    g_autofree char *text = overheard_end_whole(&overheard);

    /* A PMU that counts need not sample. */
    if (failure)
        failure->domain = LAYOUT_LACKS_EVENT;
    return check_ending(&progress, text, failure, error) ? g_steal_pointer(&capture) : NULL;
}

/* Leaves in `allowed` the CPUs that the loops may use, as far as that is known. */
static bool identify(struct rig *rig, cpu_set_t *allowed, GError **error)
{
    memset(allowed, 0xff, sizeof *allowed);
    rig->processor = *processor_knc();
    if (rig->is_model)
        return true;
    AUTO(signals) *signals = signals_hold();
    AUTO(target) *target = target_open(rig->endpoint, signals, error);
    if (!target)
        return false;
    rig->processor = target->processor;
    rig->takes_k1om = g_str_equal(target->session->hello.machine, "k1om");
    if (target->is_plainly_local)
        sched_getaffinity(0, sizeof *allowed, allowed);
    return true;
}

/* The first CPU comes last: it takes many interrupts, and on a card the agent shares its core. */
static void choose_cpus(struct rig *rig, const cpu_set_t *allowed)
{
    GArray *cpus = rig->run->topology->cpus;
    const struct cpu *own = NULL;
    for (guint i = 1; i <= cpus->len && rig->other_cpu == WIRE_NONE; i++) {
        const struct cpu *cpu = &g_array_index(cpus, struct cpu, i % cpus->len);
        if (!CPU_ISSET(cpu->number, allowed))
            continue;
        own = own ?: cpu;
        rig->cpu = own->number;
        if (cpu->core != own->core)
            rig->other_cpu = (int32_t)cpu->number;
    }
}

struct rig *rig_open(const struct endpoint *endpoint, GError **error)
{
    AUTO(rig) *rig = g_new(struct rig, 1);
    *rig = (struct rig){endpoint, .is_model = endpoint->model, .other_cpu = WIRE_NONE};
    cpu_set_t allowed;
    AUTO(stat_result) *trial =
        identify(rig, &allowed, error)
            ? rig_count(rig, "read:4096 --steps 16", rig->is_model ? "DATA_READ" : "task-clock",
                        NULL, error)
            : NULL;
    if (!trial)
        return NULL;
    rig->run = g_steal_pointer(&trial->run);
    if (!rig_footprint(rig, "", LEVEL_L1) || !rig_footprint(rig, "", LEVEL_L2)) {
        error_fail(error, "the target does not tell the sizes of its caches: is /sys mounted?");
        return NULL;
    }
    choose_cpus(rig, &allowed);
    return g_steal_pointer(&rig);
}

void rig_free(struct rig *rig)
{
    if (!rig)
        return;
    run_free(rig->run);
    g_free(rig);
}

static uint64_t cache_footprint(const uint64_t *sizes, enum level level)
{
    uint64_t bytes = rounding_down_to_power(sizes[level] / 2);
    if (level == LEVEL_L1)
        return bytes < FEWEST_BYTES ? 0 : bytes;
    return bytes > sizes[level - 1] ? MIN(bytes, rounding_up_to_power(4 * sizes[level - 1])) : 0;
}

uint64_t rig_footprint(const struct rig *rig, const char *loop, enum level level)
{
    const uint64_t *sizes = rig->run->topology->cache_sizes;
    if (level == LEVEL_REMOTE)
        return rig->other_cpu == WIRE_NONE ? 0 : cache_footprint(sizes, LEVEL_L2);
    if (level != LEVEL_MEMORY)
        return cache_footprint(sizes, level);

    /* Code is slow to make, and on the model slower still to translate. */
    uint64_t last = sizes[LEVEL_L3] ?: sizes[LEVEL_L2];
    uint64_t bytes = g_str_equal(loop, "code") ? 4 * last : MAX(8 * last, LEAST_MEMORY_BYTES);
    return MIN(rounding_up_to_power(bytes), MOST_MEMORY_BYTES);
}

char *rig_word(const struct rig *rig, const char *loop, enum level level, unsigned lines)
{
    uint64_t bytes = rig_footprint(rig, loop, level);
    if (!bytes)
        return NULL;
    GString *word = g_string_new(loop);
    g_string_append_printf(word, "%s:%" G_GUINT64_FORMAT, level == LEVEL_REMOTE ? "-remote" : "",
                           bytes);
    if (lines)
        g_string_append_printf(word, ":%u", lines);
    return g_string_free(word, false);
}
