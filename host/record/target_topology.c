#include "host/record/target_topology.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

#include "host/base/error.h"

#define CPU_FOLDER "/sys/devices/system/cpu"

enum { CACHE_LIMIT = 5, OPEN_FOLDERS = 8, FILE_SIZE_LIMIT = 4096 };

/* What hwloc needs, of what every kernel since the card's has. One CPU's caches stand for all. */
static GPtrArray *files_for(const struct id_set *online)
{
    static const char *const of_cpu[] = {"core_id", "physical_package_id", "thread_siblings",
                                         "core_siblings"};
    static const char *const of_cache[] = {"level", "type", "size", "shared_cpu_map"};
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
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

static bool keep(const char *root, const char *path, const char *text, GError **error)
{
    g_autofree char *copy = g_strconcat(root, path, NULL);
    g_autofree char *folder = g_path_get_dirname(copy);
    g_mkdir_with_parents(folder, 0700);
    if (text && strlen(text) > FILE_SIZE_LIMIT)
        return error_fail(error, "%s on the target has over %d bytes, the limit", path,
                          FILE_SIZE_LIMIT);
    return !text || g_file_set_contents_full(copy, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static bool mirror(struct target *target, const GPtrArray *paths, const char *root, GError **error)
{
    for (guint i = 0; i < paths->len; i++)
        target_request_file(target, paths->pdata[i]);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GString) text = target_receive_file(target);
        if (!keep(root, paths->pdata[i], text ? text->str : NULL, error))
            return false;
    }
    return true;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *position)
{
    return remove(path);
}

static bool is_below_limit(G_GNUC_UNUSED const void *context, int64_t cpu)
{
    return cpu < WIRE_CPU_LIMIT;
}

/* hwloc gets the list anew, since it must not read more into it than was checked here. */
static char *list_of(const struct id_set *online)
{
    GString *list = g_string_new(NULL);
    for (int cpu = 0, first = 0; cpu < WIRE_CPU_LIMIT; cpu++) {
        if (!id_set_has(online, cpu))
            first = cpu + 1;
        else if (!id_set_has(online, cpu + 1))
            g_string_append_printf(list, "%s%d-%d", list->len ? "," : "", first, cpu);
    }
    return g_string_free(g_string_append_c(list, '\n'), false);
}

struct topology *target_topology(struct target *target, GError **error)
{
    if (target->is_plainly_local)
        return topology_discover(NULL, error);
    g_autofree char *list = target_read_text(target, CPU_FOLDER "/online");
    AUTO(id_set) *online = list && strlen(list) <= FILE_SIZE_LIMIT ? id_set_parse(list) : NULL;
    if (!online) {
        error_fail(error, "cannot read " CPU_FOLDER "/online on the target: is sysfs mounted?");
        return NULL;
    }
    if (id_set_first_unknown(online, is_below_limit, NULL) >= 0) {
        error_fail(error, "the target has CPU numbers from %d up, the limit", WIRE_CPU_LIMIT);
        return NULL;
    }

    /* A card has 1,500 of these files, which a busy disk takes seconds to make. */
    char root[] = "/dev/shm/micprof-XXXXXX";
    if (!g_mkdtemp(root)) {
        error_fail(error, "cannot make a folder in /dev/shm: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GPtrArray) paths = files_for(online);
    g_autofree char *checked_list = list_of(online);
    bool is_mirrored =
        keep(root, CPU_FOLDER "/online", checked_list, error) && mirror(target, paths, root, error);
    struct topology *topology = is_mirrored ? topology_discover(root, error) : NULL;
    nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return topology;
}
