#include "host/analysis/loads.h"

#include "host/analysis/statistics.h"
#include "host/base/order.h"

static struct load *load_of(struct numbering *loads, int64_t id)
{
    struct load *load = numbering_at(loads, id);
    load->id = id;
    return load;
}

static int compare_loads(const void *left, const void *right)
{
    return ORDER((uint64_t)((const struct load *)left)->id,
                 (uint64_t)((const struct load *)right)->id);
}

static GArray *sorted(struct numbering *loads)
{
    GArray *array = g_array_new(false, false, sizeof(struct load));
    g_array_append_vals(array, loads->values, loads->count);
    g_array_sort(array, compare_loads);
    numbering_clear(loads);
    return array;
}

static GArray *by_thread_or_cpu(const struct profile *profile, enum unit unit)
{
    struct numbering loads;
    numbering_init(&loads, sizeof(struct load));
    GArray *cpus = profile->capture->run->topology->cpus;
    for (guint i = 0; unit == UNIT_CPU && i < cpus->len; i++)
        load_of(&loads, g_array_index(cpus, struct cpu, i).number);
    for (uint32_t i = 0; i < profile->seats.count; i++) {
        const struct seat *seat = numbering_value(&profile->seats, i);
        struct load *load = load_of(&loads, unit == UNIT_CPU ? seat->cpu : seat->tid);
        tally_add(&load->all, seat->all);
        tally_add(&load->working, seat->working);
    }
    return sorted(&loads);
}

GArray *loads_by(const struct profile *profile, enum unit unit)
{
    if (unit != UNIT_CORE)
        return by_thread_or_cpu(profile, unit);

    g_autoptr(GArray) cpus = by_thread_or_cpu(profile, UNIT_CPU);
    struct numbering cores;
    numbering_init(&cores, sizeof(struct load));
    for (guint i = 0; i < cpus->len; i++) {
        const struct load *load = &g_array_index(cpus, struct load, i);
        const struct cpu *cpu = topology_cpu(profile->capture->run->topology, load->id);
        struct load *core = load_of(&cores, cpu ? (int64_t)cpu->core : NO_ID);
        tally_add(&core->all, load->all);
        tally_add(&core->working, load->working);
        core->largest_cpu = MAX(core->largest_cpu, load->all.events);
    }
    return sorted(&cores);
}

static int64_t process_of(const struct profile *profile, const struct load *thread)
{
    const struct capture_thread *known = capture_thread(profile->capture, (int32_t)thread->id);
    return known ? known->pid : NO_ID;
}

static int64_t busiest_process(const struct profile *profile, const GArray *threads)
{
    struct numbering events;
    numbering_init(&events, sizeof(uint64_t));
    int64_t busiest = NO_ID;
    uint64_t most = 0;
    for (guint i = 0; i < threads->len; i++) {
        const struct load *thread = &g_array_index(threads, struct load, i);
        uint64_t *sum = numbering_at(&events, process_of(profile, thread));
        if ((*sum += thread->all.events) > most) {
            most = *sum;
            busiest = process_of(profile, thread);
        }
    }
    numbering_clear(&events);
    return busiest;
}

struct balance loads_balance(const struct profile *profile)
{
    const double noticeable_ratio = 1.1;
    g_autoptr(GArray) threads = loads_by(profile, UNIT_THREAD);
    int64_t process = busiest_process(profile, threads);
    struct balance balance = {0};
    struct tally all = {0}, working = {0}, most = {0};
    double sum_of_squares = 0;
    for (guint i = 0; i < threads->len; i++) {
        const struct load *thread = &g_array_index(threads, struct load, i);
        if (thread->id == NO_ID || process_of(profile, thread) != process)
            continue;
        balance.threads++;
        tally_add(&all, thread->all);
        tally_add(&working, thread->working);
        sum_of_squares += (double)thread->working.events * (double)thread->working.events;
        if (thread->working.events > most.events) {
            most = thread->working;
            balance.busiest = (int32_t)thread->id;
        }
    }
    if (!working.events)
        return (struct balance){0};

    balance.ratio = (double)most.events * balance.threads / (double)working.events;
    balance.waiting_share = 1 - (double)working.events / (double)all.events;
    double weight = (double)working.events / (double)working.samples;
    struct counts counts = {balance.threads, (double)working.samples,
                            sum_of_squares / weight / weight, (double)most.events / weight};
    bool is_real = profile->event->period == 1 || statistics_differ(counts);
    balance.is_uneven = balance.ratio >= noticeable_ratio && is_real;
    balance.is_unsure = balance.ratio >= noticeable_ratio && !is_real;
    return balance;
}
