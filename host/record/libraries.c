#include "host/record/libraries.h"

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/binary/needs.h"

#define CARD_FOLDERS "/lib64:/usr/lib64:/lib:/usr/lib"
#define LOADER_CACHE "/etc/ld.so.cache"

struct search {
    struct target *target;
    char **host_folders, **card_folders;
    GHashTable *seen;
    GPtrArray *found;
    guint searched; /* how many of those have had their own needs looked for */
    GString *missing, *loader_cache;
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

/* In each of its formats, the cache holds whole paths that end in NUL. */
static bool is_in_loader_cache(struct search *search, const char *name)
{
    if (!search->loader_cache) {
        target_request_file(search->target, LOADER_CACHE);
        search->loader_cache = target_receive_file(search->target) ?: g_string_new(NULL);
    }
    g_autofree char *ending = g_strconcat("/", name, NULL);
    return memmem(search->loader_cache->str, search->loader_cache->len, ending, strlen(ending) + 1);
}

static bool find(struct search *search, const char *user, const struct needs *needs,
                 const char *name)
{
    if (strchr(name, '/'))
        return target_has_file(search->target, name);
    g_autofree char *origin = g_path_get_dirname(user);
    char *path = find_on_host(search->host_folders, origin, name)
                     ?: find_on_host(needs->folders, origin, name);
    if (path)
        g_ptr_array_add(search->found, path);
    return path || is_on_card(search->target, search->card_folders, name) ||
           is_on_card(search->target, needs->folders, name) || is_in_loader_cache(search, name);
}

static void find_direct(struct search *search, const char *user)
{
    AUTO(needs) *needs = needs_of_card_file(user);
    if (!needs)
        return;
    if (needs->loader) /* libraries name it too, and it is always the card's own */
        g_hash_table_add(search->seen, g_path_get_basename(needs->loader));
    size_t earlier = search->missing->len;
    for (char **name = needs->libraries; *name; name++)
        if (g_hash_table_add(search->seen, g_strdup(*name)) && !find(search, user, needs, *name))
            g_string_append_printf(search->missing, ", %s", *name);
    if (search->missing->len > earlier)
        g_string_append_printf(search->missing, " (for %s)", text_base_name(user));
}

static void find_all(struct search *search, const char *user)
{
    find_direct(search, user);
    while (search->searched < search->found->len)
        find_direct(search, search->found->pdata[search->searched++]);
}

static char **split_paths(const char *first, const char *second)
{
    g_autofree char *both = g_strconcat(first ?: "", first && second ? ":" : "", second, NULL);
    return g_strsplit(both, ":", -1);
}

GPtrArray *libraries_to_copy(struct target *target, const char *program, char *const *copies,
                             const char *card_path, GError **error)
{
    g_auto(GStrv) host_folders =
        split_paths(g_getenv("SINK_LD_LIBRARY_PATH"), g_getenv("MIC_LD_LIBRARY_PATH"));
    g_auto(GStrv) card_folders = split_paths(card_path, CARD_FOLDERS);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) missing = g_string_new(NULL);
    struct search search = {target, host_folders, card_folders, seen, found, .missing = missing};

    for (char *const *copy = copies; *copy; copy++)
        g_hash_table_add(seen, g_path_get_basename(*copy));
    if (program)
        find_all(&search, program);

    /* A copy may never be loaded, or only by a script that knows where its libraries are. */
    bool is_complete = !missing->len;
    for (char *const *copy = copies; is_complete && *copy; copy++)
        find_all(&search, *copy);
    if (search.loader_cache)
        g_string_free(search.loader_cache, true);
    if (is_complete)
        return g_steal_pointer(&found);
    error_fail(error,
               "cannot run %s: neither %s nor the folders in SINK_LD_LIBRARY_PATH and "
               "MIC_LD_LIBRARY_PATH have a k1om build of%s. Add its folder to SINK_LD_LIBRARY_PATH",
               program, target->session->destination, missing->str + 1);
    return NULL;
}
