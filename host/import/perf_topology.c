#include "host/import/perf_topology.h"

#include <stdlib.h>

#include "host/base/error.h"
#include "host/base/id_set.h"
#include "host/base/order.h"
#include "mic_agent/wire.h"

struct core {
    uint64_t place;    /* its socket and its id, where perf noted them */
    uint32_t last_cpu; /* orders the rest: a card's CPU 0 is on its last core */
    uint32_t number;
};

struct machine {
    struct core cores[WIRE_CPU_LIMIT];
    struct core *core_of[WIRE_CPU_LIMIT];
    uint32_t core_count;
};

static bool join_newest_core(const void *context, int64_t cpu)
{
    struct machine *machine = (struct machine *)context;
    if (cpu >= WIRE_CPU_LIMIT || machine->core_of[cpu])
        return false;
    struct core *core = &machine->cores[machine->core_count - 1];
    machine->core_of[cpu] = core;
    core->last_cpu = MAX(core->last_cpu, cpu);
    return true;
}

/* The section lists the CPUs of each socket, then those of each core. */
static bool read_cores(const struct perf_file *file, struct cursor *section,
                       struct machine *machine)
{
    for (uint32_t sockets = perf_take32(section); sockets && !section->failed; sockets--)
        perf_take_part(section, perf_take32(section));
    uint32_t count = perf_take32(section);
    while (machine->core_count < MIN(count, WIRE_CPU_LIMIT)) {
        AUTO(id_set) *cpus = id_set_parse(perf_take_string(file, section));
        machine->core_count++;
        if (!cpus || id_set_first_unknown(cpus, join_newest_core, machine) >= 0)
            return false;
    }
    return !section->failed && count <= WIRE_CPU_LIMIT;
}

static void read_places(const struct perf_file *file, struct cursor *section,
                        struct machine *machine)
{
    struct cursor counts = file->features[FEATURE_NRCPUS];
    uint32_t available = perf_take32(&counts);
    for (uint32_t cpu = 0; cpu < MIN(available, WIRE_CPU_LIMIT); cpu++) {
        uint64_t place = perf_take64(section);
        if (machine->core_of[cpu])
            machine->core_of[cpu]->place = place;
    }
}

static int compare_cores(const void *left, const void *right)
{
    const struct core *a = *(struct core *const *)left, *b = *(struct core *const *)right;
    return ORDER(a->place, b->place) ?: ORDER(a->last_cpu, b->last_cpu);
}

static void add_cpus(struct machine *machine, struct topology *topology)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (uint32_t i = 0; i < machine->core_count; i++)
        g_ptr_array_add(sorted, &machine->cores[i]);
    g_ptr_array_sort(sorted, compare_cores);
    for (guint i = 0; i < sorted->len; i++)
        ((struct core *)sorted->pdata[i])->number = i;
    for (uint32_t cpu = 0; cpu < WIRE_CPU_LIMIT; cpu++)
        if (machine->core_of[cpu])
            topology_add_cpu(topology, cpu, machine->core_of[cpu]->number);
}

static void read_caches(const struct perf_file *file, struct topology *topology)
{
    struct cursor section = file->features[FEATURE_CACHE];
    uint32_t version = perf_take32(&section), count = perf_take32(&section);
    for (; version == 1 && count && !section.failed; count--) {
        uint32_t level = perf_take32(&section) - 1;
        perf_take_part(&section, 3 * sizeof(uint32_t)); /* line size, sets and ways */
        const char *type = perf_take_string(file, &section);
        const char *kibibytes = perf_take_string(file, &section);
        perf_take_part(&section, perf_take32(&section)); /* its CPUs */
        if (level < TOPOLOGY_CACHE_LEVELS && !topology->cache_sizes[level] &&
            strcmp(type, "Instruction") != 0)
            topology->cache_sizes[level] = g_ascii_strtoull(kibibytes, NULL, 10) << 10;
    }
}

bool perf_topology_read(const struct perf_file *file, struct topology *topology, GError **error)
{
    struct cursor section = file->features[FEATURE_CPU_TOPOLOGY];
    if (!cursor_left(&section))
        return true;
    g_autofree struct machine *machine = g_new0(struct machine, 1);
    if (!read_cores(file, &section, machine))
        return error_fail(error, "the perf.data's topology is damaged, or has more than %d CPUs",
                          WIRE_CPU_LIMIT);
    read_places(file, &section, machine);
    add_cpus(machine, topology);
    read_caches(file, topology);
    return true;
}
