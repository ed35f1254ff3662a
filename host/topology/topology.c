#include "host/topology/topology.h"

#include <stdbool.h>
#include <stdlib.h>

#include "host/base/order.h"

struct topology *topology_new(void)
{
    struct topology *topology = g_new0(struct topology, 1);
    topology->cpus = g_array_new(false, false, sizeof(struct cpu));
    return topology;
}

struct topology *topology_copy(const struct topology *topology)
{
    struct topology *copy = g_memdup2(topology, sizeof *topology);
    copy->cpus = g_array_copy(topology->cpus);
    return copy;
}

void topology_free(struct topology *topology)
{
    if (topology)
        g_array_unref(topology->cpus);
    g_free(topology);
}

void topology_add_cpu(struct topology *topology, uint32_t number, uint32_t core)
{
    struct cpu cpu = {number, core, 0};
    for (guint i = 0; i < topology->cpus->len; i++)
        cpu.thread += g_array_index(topology->cpus, struct cpu, i).core == core;
    g_array_append_val(topology->cpus, cpu);
    topology->core_count = MAX(topology->core_count, core + 1);
    topology->threads_per_core = MAX(topology->threads_per_core, cpu.thread + 1);
}

static int compare_number(const void *number, const void *cpu)
{
    return ORDER(*(const int64_t *)number, ((const struct cpu *)cpu)->number);
}

const struct cpu *topology_cpu(const struct topology *topology, int64_t number)
{
    GArray *cpus = topology->cpus;
    return cpus->len ? bsearch(&number, cpus->data, cpus->len, sizeof(struct cpu), compare_number)
                     : NULL;
}

static bool is_online(const void *topology, int64_t cpu)
{
    return topology_cpu(topology, cpu);
}

int64_t topology_first_offline(const struct topology *topology, const struct id_set *cpus)
{
    return id_set_first_unknown(cpus, is_online, topology);
}
