#include <errno.h>
#include <hwloc.h>

#include "host/base/error.h"
#include "host/base/order.h"
#include "host/topology/topology.h"

static hwloc_obj_t core_of(hwloc_topology_t machine, hwloc_obj_t unit)
{
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_CORE, unit);
    return core ? core : unit;
}

static unsigned package_id(hwloc_topology_t machine, hwloc_obj_t core)
{
    hwloc_obj_t package = hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_PACKAGE, core);
    return package ? package->os_index : 0;
}

/* hwloc's own order would put a card's last core first, because it holds CPU 0. */
static int compare_cores(const void *left, const void *right, void *machine)
{
    hwloc_obj_t a = *(const hwloc_obj_t *)left, b = *(const hwloc_obj_t *)right;
    return ORDER(package_id(machine, a), package_id(machine, b))
               ?: ORDER(a->os_index, b->os_index) ?: ORDER(a->logical_index, b->logical_index);
}

static int compare_units(const void *left, const void *right)
{
    return ORDER((*(const hwloc_obj_t *)left)->os_index, (*(const hwloc_obj_t *)right)->os_index);
}

static struct topology *describe(hwloc_topology_t machine)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    g_autoptr(GPtrArray) cores = g_ptr_array_new();
    for (hwloc_obj_t unit = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, 0); unit;
         unit = unit->next_cousin) {
        g_ptr_array_add(units, unit);
        if (!unit->prev_cousin || core_of(machine, unit->prev_cousin) != core_of(machine, unit))
            g_ptr_array_add(cores, core_of(machine, unit));
    }
    g_ptr_array_sort(units, compare_units);
    g_ptr_array_sort_with_data(cores, compare_cores, machine);

    struct topology *topology = topology_new();
    for (guint i = 0; i < units->len; i++) {
        hwloc_obj_t unit = units->pdata[i];
        guint core = 0;
        g_ptr_array_find(cores, core_of(machine, unit), &core);
        topology_add_cpu(topology, unit->os_index, core);
    }
    for (int level = 0; level < TOPOLOGY_CACHE_LEVELS; level++) {
        hwloc_obj_t cache = hwloc_get_obj_by_type(machine, HWLOC_OBJ_L1CACHE + level, 0);
        topology->cache_sizes[level] = cache ? cache->attr->cache.size : 0;
    }
    return topology;
}

static void set_variable(const char *name, const char *value)
{
    if (value)
        g_setenv(name, value, true);
    else
        g_unsetenv(name);
}

/* The plugins are for devices, and loading them would take most of the time. */
static bool init_without_plugins(hwloc_topology_t *machine)
{
    g_autofree char *own_path = g_strdup(g_getenv("HWLOC_PLUGINS_PATH"));
    set_variable("HWLOC_PLUGINS_PATH", "/dev/null");
    bool is_ready = hwloc_topology_init(machine) == 0;
    set_variable("HWLOC_PLUGINS_PATH", own_path);
    return is_ready;
}

static struct topology *load(GError **error)
{
    hwloc_topology_t machine;
    struct topology *topology = NULL;
    if (init_without_plugins(&machine)) {
        hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                              HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
        if (hwloc_topology_load(machine) == 0)
            topology = describe(machine);
        hwloc_topology_destroy(machine);
    }
    if (!topology)
        error_fail(error, "hwloc cannot read the CPU topology: %s", g_strerror(errno));
    return topology;
}

struct topology *topology_discover(const char *root, GError **error)
{
    if (!root)
        return load(error);

    /* hwloc takes another root only from the environment. Its other sources describe this machine.
     */
    g_autofree char *own_root = g_strdup(g_getenv("HWLOC_FSROOT"));
    g_autofree char *own_components = g_strdup(g_getenv("HWLOC_COMPONENTS"));
    set_variable("HWLOC_FSROOT", root);
    set_variable("HWLOC_COMPONENTS", "linux,stop");
    struct topology *topology = load(error);
    set_variable("HWLOC_FSROOT", own_root);
    set_variable("HWLOC_COMPONENTS", own_components);
    return topology;
}
