#include "host/record/totals.h"

struct totals {
    const struct run *run;
    unsigned sharers;
    bool has_tracker;
    struct reading {
        bool is_open;
        uint64_t value, enabled_ns, running_ns;
    } readings[]; /* for the tracker and then each event, one for each CPU */
};

static size_t first_reading(const struct run *run, int event)
{
    return (size_t)(event + 1) * run->topology->cpus->len;
}

struct totals *totals_new(const struct run *run, unsigned sharers)
{
    size_t count = first_reading(run, (int)run->event_count);
    struct totals *totals = g_malloc0(sizeof *totals + count * sizeof *totals->readings);
    totals->run = run;
    totals->sharers = sharers;
    return totals;
}

void totals_free(struct totals *totals)
{
    g_free(totals);
}

bool totals_add(struct totals *totals, const struct wire_total *reading)
{
    const struct run *run = totals->run;
    const struct cpu *cpu = reading->cpu == WIRE_NONE /* a thread that was never sampled */
                                ? (const struct cpu *)run->topology->cpus->data
                                : topology_cpu(run->topology, reading->cpu);
    if (!cpu || reading->event < WIRE_NONE || reading->event >= (int)run->event_count)
        return false;
    size_t cpu_index = cpu - (const struct cpu *)run->topology->cpus->data;
    struct reading *sum = &totals->readings[first_reading(run, reading->event) + cpu_index];
    sum->is_open = true;
    sum->value += reading->value;
    sum->enabled_ns += reading->enabled_ns;
    sum->running_ns += reading->running_ns;
    totals->has_tracker |= reading->event == WIRE_NONE;
    return true;
}

/* How long a counter would have run, had it never had to wait for another. */
static uint64_t possible_ns(const struct totals *totals, const struct reading *reading, size_t cpu)
{
    if (totals->has_tracker)
        return totals->readings[cpu].running_ns;
    return reading->enabled_ns / totals->sharers;
}

void totals_write(const struct totals *totals, struct writer *writer)
{
    const struct run *run = totals->run;
    g_autofree uint64_t *by_cpu = g_new(uint64_t, run->topology->cpus->len);
    for (unsigned event = 0; event < run->event_count; event++) {
        const struct reading *readings = &totals->readings[first_reading(run, (int)event)];
        struct event_total total = {.by_cpu = by_cpu};
        for (size_t cpu = 0; cpu < run->topology->cpus->len; cpu++) {
            by_cpu[cpu] = readings[cpu].value;
            total.running_ns += readings[cpu].running_ns;
            if (readings[cpu].is_open)
                total.possible_ns += possible_ns(totals, &readings[cpu], cpu);
        }
        writer_total(writer, event, &total);
    }
}
