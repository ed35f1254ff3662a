#include "events_knc/generic.h"

#include <linux/perf_event.h>

#include "events_knc/knc.h"
#include "events_knc/lookup.h"

/* In nanoseconds. A card's timers fire only on its 10 ms tick, and would claim less than passed. */
enum { PERIOD_TIMER = 1000003, PERIOD_TIMER_KNC = 10000019 };
enum { PERIOD_EVERY = 1 };

struct generic_event {
    const char *name, *alias;
    uint32_t type, config;
    enum event_cause cause;
    unsigned period;
    const char *knc_name; /* what perf_event_knc.c maps a hardware event to; NULL if nothing */
    const char *description;
};

#define SOFTWARE(name, alias, id, cause, period, description)                                      \
    {                                                                                              \
        name, alias, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id, CAUSE_##cause, PERIOD_##period, NULL, \
            description                                                                            \
    }
#define HARDWARE(name, alias, id, cause, period, knc_name, description)                            \
    {                                                                                              \
        name, alias, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, CAUSE_##cause, PERIOD_##period,       \
            knc_name, description                                                                  \
    }
#define CACHE(name, cache, operation, result, cause, period, knc_name, description)                \
    {                                                                                              \
        name, NULL, PERF_TYPE_HW_CACHE,                                                            \
            PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |                \
                PERF_COUNT_HW_CACHE_RESULT_##result << 16,                                         \
            CAUSE_##cause, PERIOD_##period, knc_name, description                                  \
    }

static const struct generic_event generic_events[] = {
    SOFTWARE("cpu-clock", NULL, CPU_CLOCK, ANY, TIMER, "Time on a CPU, in nanoseconds"),
    SOFTWARE("task-clock", NULL, TASK_CLOCK, ANY, TIMER, "Time that a thread ran, in nanoseconds"),
    SOFTWARE("page-faults", "faults", PAGE_FAULTS, ACCESS, EVERY, "Page faults"),
    SOFTWARE("minor-faults", NULL, PAGE_FAULTS_MIN, ACCESS, EVERY,
             "Page faults served without I/O"),
    SOFTWARE("major-faults", NULL, PAGE_FAULTS_MAJ, ACCESS, EVERY, "Page faults that needed I/O"),
    SOFTWARE("alignment-faults", NULL, ALIGNMENT_FAULTS, ACCESS, EVERY,
             "Unaligned accesses that the kernel repaired"),
    SOFTWARE("emulation-faults", NULL, EMULATION_FAULTS, ANY, EVERY,
             "Instructions that the kernel emulated"),
    SOFTWARE("context-switches", "cs", CONTEXT_SWITCHES, ANY, EVERY,
             "Times that a thread left its CPU"),
    SOFTWARE("cpu-migrations", "migrations", CPU_MIGRATIONS, ANY, EVERY,
             "Times that a thread moved to another CPU"),

    HARDWARE("cycles", "cpu-cycles", CPU_CYCLES, ANY, CONSTANT, "CPU_CLK_UNHALTED", "Core cycles"),
    HARDWARE("instructions", NULL, INSTRUCTIONS, ANY, CONSTANT, "INSTRUCTIONS_EXECUTED",
             "Instructions completed"),
    HARDWARE("cache-references", NULL, CACHE_REFERENCES, ACCESS, MISS, "DATA_READ_OR_WRITE",
             "Cache accesses, usually to the last level"),
    HARDWARE("cache-misses", NULL, CACHE_MISSES, ACCESS, RARE, "DATA_READ_MISS_OR_WRITE_MISS",
             "Cache misses, usually of the last level"),
    HARDWARE("branches", "branch-instructions", BRANCH_INSTRUCTIONS, BRANCH, COMMON, "BRANCHES",
             "Branches completed"),
    HARDWARE("branch-misses", NULL, BRANCH_MISSES, BRANCH, MISS, "BRANCHES_MISPREDICTED",
             "Mispredicted branches"),
    HARDWARE("bus-cycles", NULL, BUS_CYCLES, ANY, MISS, NULL, "Cycles of the bus clock"),
    HARDWARE("ref-cycles", NULL, REF_CPU_CYCLES, ANY, CONSTANT, NULL,
             "Cycles at the nominal frequency"),
    HARDWARE("stalled-cycles-frontend", "idle-cycles-frontend", STALLED_CYCLES_FRONTEND, ANY,
             CONSTANT, NULL, "Cycles in which nothing was issued"),
    HARDWARE("stalled-cycles-backend", "idle-cycles-backend", STALLED_CYCLES_BACKEND, ANY, CONSTANT,
             NULL, "Cycles in which execution was held up"),

    CACHE("L1-dcache-loads", L1D, READ, ACCESS, READ, COMMON, "DATA_READ",
          "Reads that reached the L1 data cache"),
    CACHE("L1-dcache-load-misses", L1D, READ, MISS, READ, MISS, "DATA_READ_MISS",
          "Reads that missed the L1 data cache"),
    CACHE("L1-dcache-stores", L1D, WRITE, ACCESS, WRITE, COMMON, "DATA_WRITE",
          "Writes that reached the L1 data cache"),
    CACHE("L1-dcache-store-misses", L1D, WRITE, MISS, WRITE, MISS, "DATA_WRITE_MISS",
          "Writes that missed the L1 data cache"),
    CACHE("L1-dcache-prefetches", L1D, PREFETCH, ACCESS, ACCESS, COMMON, "L1_DATA_PF1",
          "Prefetches that reached the L1 data cache"),
    CACHE("L1-dcache-prefetch-misses", L1D, PREFETCH, MISS, ACCESS, MISS, "L1_DATA_PF1_MISS",
          "Prefetches that missed the L1 data cache"),
    CACHE("L1-icache-loads", L1I, READ, ACCESS, CODE, COMMON, "CODE_READ",
          "Reads that reached the L1 code cache"),
    CACHE("L1-icache-load-misses", L1I, READ, MISS, CODE, MISS, "CODE_CACHE_MISS",
          "Reads that missed the L1 code cache"),
    CACHE("L1-icache-prefetches", L1I, PREFETCH, ACCESS, CODE, COMMON, NULL,
          "Prefetches that reached the L1 code cache"),
    CACHE("L1-icache-prefetch-misses", L1I, PREFETCH, MISS, CODE, MISS, NULL,
          "Prefetches that missed the L1 code cache"),
    CACHE("LLC-loads", LL, READ, ACCESS, READ, MISS, NULL,
          "Reads that reached the last-level cache"),
    CACHE("LLC-load-misses", LL, READ, MISS, READ, RARE, "L2_READ_MISS",
          "Reads that missed the last-level cache"),
    CACHE("LLC-stores", LL, WRITE, ACCESS, WRITE, MISS, "L2_WRITE_HIT",
          "Writes that reached the last-level cache"),
    CACHE("LLC-store-misses", LL, WRITE, MISS, WRITE, RARE, NULL,
          "Writes that missed the last-level cache"),
    CACHE("LLC-prefetches", LL, PREFETCH, ACCESS, ACCESS, MISS, "L2_DATA_PF2",
          "Prefetches that reached the last-level cache"),
    CACHE("LLC-prefetch-misses", LL, PREFETCH, MISS, ACCESS, RARE, "L2_DATA_PF2_MISS",
          "Prefetches that missed the last-level cache"),
    CACHE("dTLB-loads", DTLB, READ, ACCESS, READ, COMMON, "DATA_READ",
          "Reads that reached the data TLB"),
    CACHE("dTLB-load-misses", DTLB, READ, MISS, READ, RARE, "DATA_PAGE_WALK",
          "Reads that missed the data TLB"),
    CACHE("dTLB-stores", DTLB, WRITE, ACCESS, WRITE, COMMON, "DATA_WRITE",
          "Writes that reached the data TLB"),
    CACHE("dTLB-store-misses", DTLB, WRITE, MISS, WRITE, RARE, "DATA_PAGE_WALK",
          "Writes that missed the data TLB"),
    CACHE("dTLB-prefetches", DTLB, PREFETCH, ACCESS, ACCESS, COMMON, NULL,
          "Prefetches that reached the data TLB"),
    CACHE("dTLB-prefetch-misses", DTLB, PREFETCH, MISS, ACCESS, RARE, NULL,
          "Prefetches that missed the data TLB"),
    CACHE("iTLB-loads", ITLB, READ, ACCESS, CODE, COMMON, "CODE_READ",
          "Reads that reached the code TLB"),
    CACHE("iTLB-load-misses", ITLB, READ, MISS, CODE, RARE, "CODE_PAGE_WALK",
          "Reads that missed the code TLB"),
    CACHE("branch-loads", BPU, READ, ACCESS, BRANCH, COMMON, "BRANCHES",
          "Reads that reached the branch predictor"),
    CACHE("branch-load-misses", BPU, READ, MISS, BRANCH, MISS, "BRANCHES_MISPREDICTED",
          "Reads that missed the branch predictor"),
    CACHE("node-loads", NODE, READ, ACCESS, READ, RARE, NULL,
          "Reads that reached this node's memory"),
    CACHE("node-load-misses", NODE, READ, MISS, READ, RARE, NULL,
          "Reads that missed this node's memory"),
    CACHE("node-stores", NODE, WRITE, ACCESS, WRITE, RARE, NULL,
          "Writes that reached this node's memory"),
    CACHE("node-store-misses", NODE, WRITE, MISS, WRITE, RARE, NULL,
          "Writes that missed this node's memory"),
    CACHE("node-prefetches", NODE, PREFETCH, ACCESS, ACCESS, RARE, NULL,
          "Prefetches that reached this node's memory"),
    CACHE("node-prefetch-misses", NODE, PREFETCH, MISS, ACCESS, RARE, NULL,
          "Prefetches that missed this node's memory"),
    {0},
};

static const struct generic_event *find(const char *name)
{
    for (const struct generic_event *row = generic_events; row->name; row++)
        if (!g_ascii_strcasecmp(name, row->name) ||
            !g_ascii_strcasecmp(name, row->alias ?: row->name))
            return row;
    return NULL;
}

static struct event *new_event(const struct processor *processor, const struct generic_event *row,
                               const char *description)
{
    struct event *event = event_new(row->name, description, row->cause, row->period);
    bool names_pmu = row->type != PERF_TYPE_SOFTWARE && processor->core_type_count > 1;
    for (unsigned i = 0; i < processor->core_type_count; i++) {
        uint64_t pmu = names_pmu ? processor->core_types[i].perf_type : 0;
        event->codes[i] = (struct event_code){
            .available = true,
            .type = row->type,
            .config = pmu << PERF_PMU_TYPE_SHIFT | row->config,
        };
    }
    return event;
}

static struct event *new_software_event(const struct processor *processor,
                                        const struct generic_event *row, const struct spec *spec,
                                        GError **error)
{
    bool is_timer =
        row->config == PERF_COUNT_SW_CPU_CLOCK || row->config == PERF_COUNT_SW_TASK_CLOCK;
    bool only_in_kernel = row->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                          row->config == PERF_COUNT_SW_CPU_MIGRATIONS;
    if (only_in_kernel && spec->user && !spec->kernel)
        return event_fail(error,
                          "'%s' would always read 0, since %s happen in the kernel; leave out :u",
                          spec->text, row->name);

    struct event *event = new_event(processor, row, row->description);
    event->source = is_timer ? SOURCE_TIMER : SOURCE_SOFTWARE;
    event->kernel = only_in_kernel;
    event->exact = !is_timer;
    if (is_timer && processor_is_knc(processor))
        event->default_period = PERIOD_TIMER_KNC;
    return event;
}

static struct event *new_card_event(const struct generic_event *row, GError **error)
{
    if (!row->knc_name)
        return event_fail(error, "a Knights Corner card has no event for '%s'", row->name);
    const struct knc_event *mapped = knc_event_find(row->knc_name);
    g_autofree char *description = g_strdup_printf("%s: %s", mapped->name, mapped->description);
    struct event *event = new_event(processor_knc(), row, description);
    knc_apply_rules(event, mapped);
    return event;
}

struct event *generic_lookup(const struct processor *processor, const struct spec *spec,
                             GError **error)
{
    const struct generic_event *row = find(spec->name);
    if (!row || spec->pmu[0] || !spec_check_plain(spec, error))
        return NULL;
    if (row->type == PERF_TYPE_SOFTWARE)
        return new_software_event(processor, row, spec, error);
    if (processor_is_knc(processor))
        return new_card_event(row, error);
    return new_event(processor, row, row->description);
}

void generic_add_names(GPtrArray *names)
{
    for (const struct generic_event *row = generic_events; row->name; row++)
        g_ptr_array_add(names, g_strdup(row->name));
}

const char *generic_name_for_knc(const char *knc_name)
{
    for (const struct generic_event *row = generic_events; row->name; row++) {
        /* cache-references and cache-misses are about L1 on a card, and the last level elsewhere.
         */
        bool changes_meaning = row->type == PERF_TYPE_HARDWARE && row->cause == CAUSE_ACCESS;
        if (!changes_meaning && g_strcmp0(row->knc_name, knc_name) == 0)
            return row->name;
    }
    return NULL;
}
