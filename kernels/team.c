#include "kernels/team.h"

#include <omp.h>

int team_start(int threads)
{
    int granted = 0;

    omp_set_dynamic(0);
    if (threads)
        omp_set_num_threads(threads);
#pragma omp parallel reduction(+ : granted)
    granted++;
    return granted;
}

#ifdef KERNEL_HWLOC

#include <errno.h>
#include <hwloc.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool placed_by_environment(void)
{
    return getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") || getenv("KMP_AFFINITY") ||
           getenv("GOMP_CPU_AFFINITY");
}

/* Returns 0 or an errno. */
static int bind_threads(hwloc_topology_t topology, int threads)
{
    hwloc_obj_t root = hwloc_get_root_obj(topology);
    hwloc_cpuset_t *places = calloc(threads, sizeof(hwloc_cpuset_t));
    int error = 0;

    if (!places)
        return ENOMEM;
    hwloc_distrib(topology, &root, 1, places, threads, INT_MAX, 0);
#pragma omp parallel reduction(max : error)
    {
        hwloc_cpuset_t place = places[omp_get_thread_num()];
        hwloc_bitmap_singlify(place);
        if (hwloc_set_cpubind(topology, place, HWLOC_CPUBIND_THREAD) != 0)
            error = errno;
        hwloc_bitmap_free(place);
    }
    free(places);
    return error;
}

bool team_pin(int threads, struct failure *failure)
{
    hwloc_topology_t topology = NULL;

    if (placed_by_environment())
        return true;
    if (hwloc_topology_init(&topology) != 0)
        return failure_set(failure, "cannot start hwloc: %s", strerror(errno));
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                           HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING |
                                           HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    int error = hwloc_topology_load(topology) != 0 ? errno : bind_threads(topology, threads);
    hwloc_topology_destroy(topology);
    if (error)
        return failure_set(failure, "cannot pin the threads: %s; OMP_PROC_BIND=false runs unpinned",
                           strerror(error));
    return true;
}

#else

bool team_pin(int threads, struct failure *failure)
{
    (void)threads;
    (void)failure;
    return true;
}

#endif
