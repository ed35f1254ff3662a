#include "host/record/target_topology.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

#include "host/base/error.h"

#define CPU_FOLDER "/sys/devices/system/cpu"

enum { CACHE_LIMIT = 5, OPEN_FOLDERS = 8 };

/* What hwloc needs, of what every kernel since the card's has. One CPU's caches stand for all. */
static GPtrArray *files_for(const struct id_set *online)
{
    static const char *const of_cpu[] = {"core_id", "physical_package_id", "thread_siblings",
                                         "core_siblings"};
    static const char *const of_cache[] = {"level", "type", "size", "shared_cpu_map"};
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup(CPU_FOLDER "/online"));
    for (int cpu = 0, caches = CACHE_LIMIT; cpu < WIRE_CPU_LIMIT; cpu++) {
        if (!id_set_has(online, cpu))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(of_cpu); i++)
            g_ptr_array_add(paths,
                            g_strdup_printf(CPU_FOLDER "/cpu%d/topology/%s", cpu, of_cpu[i]));
        for (; caches; caches--)
            for (size_t i = 0; i < G_N_ELEMENTS(of_cache); i++)
                g_ptr_array_add(paths, g_strdup_printf(CPU_FOLDER "/cpu%d/cache/index%d/%s", cpu,
                                                       caches - 1, of_cache[i]));
    }
    return paths;
}

static bool mirror(struct target *target, const GPtrArray *paths, const char *root, GError **error)
{
    for (guint i = 0; i < paths->len; i++)
        target_request_file(target, paths->pdata[i]);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GString) text = target_receive_file(target);
        g_autofree char *copy = g_strconcat(root, paths->pdata[i], NULL);
        g_autofree char *folder = g_path_get_dirname(copy);
        g_mkdir_with_parents(folder, 0700);
        if (text && !g_file_set_contents_full(copy, text->str, (gssize)text->len,
                                              G_FILE_SET_CONTENTS_NONE, 0600, error))
            return false;
    }
    return true;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *position)
{
    return remove(path);
}

struct topology *target_topology(struct target *target, GError **error)
{
    if (target->is_plainly_local)
        return topology_discover(NULL, error);
    g_autofree char *list = target_read_text(target, CPU_FOLDER "/online");
    AUTO(id_set) *online = list ? id_set_parse(list) : NULL;
    if (!online) {
        error_fail(error, "cannot read " CPU_FOLDER "/online on the target: is sysfs mounted?");
        return NULL;
    }
    /* A card has 1,500 of these files, which a busy disk takes seconds to make. */
    char root[] = "/dev/shm/micprof-XXXXXX";
    if (!g_mkdtemp(root)) {
        error_fail(error, "cannot make a folder in /dev/shm: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GPtrArray) paths = files_for(online);
    struct topology *topology =
        mirror(target, paths, root, error) ? topology_discover(root, error) : NULL;
    nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return topology;
}
