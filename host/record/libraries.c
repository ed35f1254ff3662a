#include "host/record/libraries.h"

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/binary/needs.h"

#define CARD_FOLDERS "/lib64:/usr/lib64:/lib:/usr/lib"

struct search {
    struct target *target;
    char **host_folders, **card_folders;
    GHashTable *seen;
    GPtrArray *found;
    GString *missing;
};

/* The host's own libraries have the same names, and are often on the same path. */
static char *find_on_host(char *const *folders, const char *origin, const char *name)
{
    for (; *folders; folders++) {
        g_autoptr(GString) folder = g_string_new(*folders);
        g_string_replace(folder, "${ORIGIN}", origin, 0);
        g_string_replace(folder, "$ORIGIN", origin, 0);
        g_autofree char *path = g_build_filename(folder->len ? folder->str : ".", name, NULL);
        AUTO(needs) *needs = needs_of_card_file(path);
        if (needs)
            return g_steal_pointer(&path);
    }
    return NULL;
}

static bool is_on_card(struct target *target, char *const *folders, const char *name)
{
    for (; *folders; folders++) {
        g_autofree char *path = g_build_filename(*folders, name, NULL);
        if (target_has_file(target, path))
            return true;
    }
    return false;
}

static void find(struct search *search, const char *user, const struct needs *needs,
                 const char *name)
{
    bool is_path = strchr(name, '/');
    g_autofree char *origin = g_path_get_dirname(user);
    char *path = is_path ? NULL
                         : find_on_host(search->host_folders, origin, name)
                               ?: find_on_host(needs->folders, origin, name);
    if (path)
        g_ptr_array_add(search->found, path);
    else if (is_path ? !target_has_file(search->target, name)
                     : !is_on_card(search->target, search->card_folders, name) &&
                           !is_on_card(search->target, needs->folders, name))
        g_string_append_printf(search->missing, ", %s (for %s)", name, text_base_name(user));
}

static void find_all(struct search *search, const char *user)
{
    AUTO(needs) *needs = needs_of_card_file(user);
    if (!needs)
        return;
    if (needs->loader) /* libraries name it too, and it is always the card's own */
        g_hash_table_add(search->seen, g_path_get_basename(needs->loader));
    for (char **name = needs->libraries; *name; name++)
        if (g_hash_table_add(search->seen, g_strdup(*name)))
            find(search, user, needs, *name);
}

static char **split_paths(const char *first, const char *second)
{
    g_autofree char *both = g_strconcat(first ?: "", first && second ? ":" : "", second, NULL);
    return g_strsplit(both, ":", -1);
}

GPtrArray *libraries_to_copy(struct target *target, const char *program, const char *card_path,
                             GError **error)
{
    g_auto(GStrv) host_folders =
        split_paths(g_getenv("SINK_LD_LIBRARY_PATH"), g_getenv("MIC_LD_LIBRARY_PATH"));
    g_auto(GStrv) card_folders = split_paths(card_path, CARD_FOLDERS);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) missing = g_string_new(NULL);
    struct search search = {target, host_folders, card_folders, seen, found, missing};

    find_all(&search, program);
    for (guint i = 0; i < found->len; i++)
        find_all(&search, found->pdata[i]);
    if (!missing->len)
        return g_steal_pointer(&found);
    error_fail(error,
               "cannot run %s: neither %s nor the folders in SINK_LD_LIBRARY_PATH and "
               "MIC_LD_LIBRARY_PATH have a k1om build of%s. Add its folder to SINK_LD_LIBRARY_PATH",
               program, target->session->destination, missing->str + 1);
    return NULL;
}
