#include "host/record/origins.h"

#include <sys/stat.h>

struct origins {
    GHashTable *names;        /* by key_of their remote path */
    GHashTable *remote_paths; /* by name */
    GHashTable *copies;       /* struct stat, by name */
};

static GHashTable *table_by_text(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

struct origins *origins_new(void)
{
    struct origins *origins = g_new(struct origins, 1);
    *origins = (struct origins){table_by_text(), table_by_text(), table_by_text()};
    return origins;
}

void origins_free(struct origins *origins)
{
    if (!origins)
        return;
    g_hash_table_unref(origins->names);
    g_hash_table_unref(origins->remote_paths);
    g_hash_table_unref(origins->copies);
    g_free(origins);
}

/* The daemon writes /tmp where the kernel may say /var/volatile/tmp. */
static const char *key_of(const char *remote_path)
{
    return strstr(remote_path, "/coi_procs/") ?: remote_path;
}

void origins_add_copy(struct origins *origins, const char *remote_path, const char *local_path)
{
    struct stat status;
    if (stat(local_path, &status) == 0)
        g_hash_table_insert(origins->copies, g_strdup(local_path),
                            g_memdup2(&status, sizeof status));
    g_hash_table_insert(origins->names, g_strdup(key_of(remote_path)), g_strdup(local_path));
}

void origins_add_table(struct origins *origins, struct cursor table)
{
    g_autofree char *text = g_strndup((const char *)table.at, cursor_left(&table));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        if (g_strv_length(fields) == 3 && fields[1][0] == '/')
            g_hash_table_insert(origins->names, g_strdup(key_of(fields[0])), g_strdup(fields[1]));
    }
}

const char *origins_name(struct origins *origins, const char *remote_path)
{
    const char *name = g_hash_table_lookup(origins->names, key_of(remote_path));
    if (name)
        g_hash_table_insert(origins->remote_paths, g_strdup(name), g_strdup(remote_path));
    return name ?: remote_path;
}

const char *origins_remote_path(const struct origins *origins, const char *name)
{
    return g_hash_table_lookup(origins->remote_paths, name) ?: name;
}

bool origins_is_at_hand(const struct origins *origins, const char *name)
{
    const struct stat *then = g_hash_table_lookup(origins->copies, name);
    struct stat now;
    return then && g_hash_table_contains(origins->remote_paths, name) && stat(name, &now) == 0 &&
           now.st_ino == then->st_ino && now.st_ctim.tv_sec == then->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == then->st_ctim.tv_nsec;
}
