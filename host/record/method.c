#include "host/record/method.h"

enum {
    PAGE_SIZE = 4096,
    SAMPLE_BYTES = 48,
    FEWEST_RING_PAGES = 32, /* room for the mappings of many programs starting at once */
    ALL_RINGS_PAGES = 8192,
    HARDWARE_EVENTS_PER_SECOND = 100000000,
    SOFTWARE_EVENTS_PER_SECOND = 2000000,
    SPARE_DESCRIPTORS = 64,
    MOST_INHERITED_COUNTERS = 16384, /* more take seconds to open */
    LIKELY_THREADS = 244,
};

static bool may_sample_cpus(struct target *target, const struct run *run)
{
    uint32_t cpu = g_array_index(run->topology->cpus, struct cpu, 0).number;
    return target_probe_timer(target, WIRE_NONE, (int)cpu) == 0;
}

uint64_t method_threads_of(struct target *target, const struct request *request)
{
    int64_t threads = request->pid ? target_read_status(target, request->pid, "Threads") : 0;
    return MAX(threads, 0);
}

/* Inherited counters miss no new thread and count nobody else, but each thread needs one for each
 * CPU. On a card, the kernel would also walk them all at every tick. */
static bool can_inherit(struct target *target, const struct request *request, const struct run *run)
{
    uint64_t per_thread = (uint64_t)(run->event_count + 1) * run->topology->cpus->len;
    uint64_t needed = method_threads_of(target, request) * per_thread + SPARE_DESCRIPTORS;
    return !processor_is_knc(&target->processor) &&
           needed <= MIN(target->session->hello.descriptor_limit, MOST_INHERITED_COUNTERS);
}

enum wire_method method_choose(struct target *target, const struct request *request,
                               const struct run *run)
{
    if (request->scope == WIRE_SCOPE_CPUS)
        return WIRE_METHOD_CPUS;
    if (request->scope == WIRE_SCOPE_COMMAND ||
        (request->scope == WIRE_SCOPE_PROCESS && can_inherit(target, request, run)))
        return WIRE_METHOD_INHERIT;
    if (may_sample_cpus(target, run))
        return WIRE_METHOD_CPUS;

    /* A thread's own counters cannot be kept to some CPUs. */
    return request->cpus ? WIRE_METHOD_INHERIT : WIRE_METHOD_THREADS;
}

static double highest_rate(const struct request *request, const struct run *run)
{
    static const double events_per_second[] = {[SOURCE_PMU] = HARDWARE_EVENTS_PER_SECOND,
                                               [SOURCE_TIMER] = 1e9,
                                               [SOURCE_SOFTWARE] = SOFTWARE_EVENTS_PER_SECOND};
    double rate = 0;
    for (const struct run_event *event = run->events; event < run->events + run->event_count;
         event++)
        if (event->sampled)
            rate += event->period ? events_per_second[event->source] / event->period
                                  : request->frequency;
    return rate;
}

/* Before Linux 6.2 a thread's hardware and software events cannot share one. */
static unsigned rings_of_a_thread(const struct run *run, bool has_tracker)
{
    bool has_hardware = false, has_software = has_tracker;
    for (const struct run_event *event = run->events; event < run->events + run->event_count;
         event++) {
        has_hardware |= event->sampled && event->source == SOURCE_PMU;
        has_software |= event->sampled && event->source != SOURCE_PMU;
    }
    return has_hardware && has_software ? 2 : 1;
}

/* The first threads must leave locked memory for those that come later. */
static uint64_t pages_for_each_thread(struct target *target, const struct request *request,
                                      uint64_t cpu_count, unsigned rings)
{
    uint64_t pages =
        (UNPRIVILEGED_RING_PAGES + 1) * cpu_count + target->session->hello.locked_limit / PAGE_SIZE;
    uint64_t present = method_threads_of(target, request);
    uint64_t threads = MAX(MAX(cpu_count, present), LIKELY_THREADS);
    uint64_t each = pages / (threads + threads / 20) / rings;
    return CLAMP(each, 2, UNPRIVILEGED_RING_PAGES + 1) - 1;
}

bool method_may_rest(const struct target *target, const struct request *request)
{
    return target->is_plainly_local && !request->reads_indices;
}

uint32_t method_ring_pages(struct target *target, const struct request *request,
                           const struct run *run, enum wire_method method, bool has_tracker)
{
    uint64_t cpu_count = run->topology->cpus->len;
    uint64_t most =
        method == WIRE_METHOD_THREADS
            ? pages_for_each_thread(target, request, cpu_count, rings_of_a_thread(run, has_tracker))
            : MAX(UNPRIVILEGED_RING_PAGES, ALL_RINGS_PAGES / cpu_count);
    double samples = highest_rate(request, run) * (method_may_rest(target, request) ? 2 : 1);
    double wanted = MAX(FEWEST_RING_PAGES, samples * SAMPLE_BYTES / PAGE_SIZE);
    uint32_t pages = 1;
    while (pages * 2ULL <= most && pages < wanted)
        pages *= 2;
    return pages;
}
