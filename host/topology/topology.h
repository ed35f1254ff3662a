/* The online CPUs of a machine, and which of them share a core. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "host/base/id_set.h"

enum { TOPOLOGY_CACHE_LEVELS = 3 };

struct cpu {
    uint32_t number; /* the kernel's */
    uint32_t core;   /* from 0, in the order of the kernel's package and core ids */
    uint32_t thread; /* within the core */
};

struct topology {
    GArray *cpus; /* struct cpu, by rising number */
    uint32_t core_count, threads_per_core;
    uint64_t cache_sizes[TOPOLOGY_CACHE_LEVELS]; /* data caches, in bytes; 0 where there is none */
};

struct topology *topology_new(void);
struct topology *topology_copy(const struct topology *topology);
void topology_free(struct topology *topology);
DEFINE_AUTO(topology)

/* Numbers must rise. */
void topology_add_cpu(struct topology *topology, uint32_t number, uint32_t core);

/* Whether its cores differ so much in size that a map of them would be nearly all gaps. */
static inline bool topology_is_lopsided(const struct topology *topology)
{
    return (uint64_t)topology->core_count * topology->threads_per_core > 1 << 16;
}

/* NULL for a CPU that is not online. */
const struct cpu *topology_cpu(const struct topology *topology, int64_t number);

/* The first of these CPUs that is not online, or -1. */
int64_t topology_first_offline(const struct topology *topology, const struct id_set *cpus);

/* Asks hwloc about this machine, CPUs outside the caller's cgroup included; or, with a `root`,
 * about the one whose /sys is copied there. */
struct topology *topology_discover(const char *root, GError **error);
