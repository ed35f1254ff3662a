#include "host/profile/loads.h"

#include "host/base/order.h"
#include "host/capture/merge.h"

static struct load *load_of(struct numbering *loads, int64_t id)
{
    struct load *load = numbering_at(loads, id);
    load->id = id;
    return load;
}

int loads_compare(const void *left, const void *right)
{
    return ORDER((uint64_t)((const struct load *)left)->id,
                 (uint64_t)((const struct load *)right)->id);
}

static GArray *sorted(struct numbering *loads)
{
    GArray *array = g_array_new(false, false, sizeof(struct load));
    g_array_append_vals(array, loads->values, loads->count);
    g_array_sort(array, loads_compare);
    numbering_clear(loads);
    return array;
}

static GArray *of_seats(const struct profile *profile, enum unit unit)
{
    struct numbering loads;
    numbering_init(&loads, sizeof(struct load));
    GArray *cpus = profile->capture->run->topology->cpus;
    for (guint i = 0; unit == UNIT_CPU && i < cpus->len; i++)
        load_of(&loads, g_array_index(cpus, struct cpu, i).number);
    for (unsigned i = 0; unit == UNIT_RANK && i < merge_member_count(profile->capture); i++)
        load_of(&loads, i);
    for (uint32_t i = 0; i < profile->seats.count; i++) {
        const struct seat *seat = numbering_value(&profile->seats, i);
        struct load *load =
            load_of(&loads, unit == UNIT_CPU ? seat->cpu
                            : unit == UNIT_THREAD
                                ? seat->tid
                                : (int32_t)merge_thread(profile->capture, seat->tid).member);
        tally_add(&load->all, seat->all);
        tally_add(&load->working, seat->working);
    }
    return sorted(&loads);
}

GArray *loads_by(const struct profile *profile, enum unit unit)
{
    if (unit != UNIT_CORE)
        return of_seats(profile, unit);

    g_autoptr(GArray) cpus = of_seats(profile, UNIT_CPU);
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
