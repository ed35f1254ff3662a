#include "host/profile/sources.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "host/base/error.h"

enum { SOURCE_SIZE_LIMIT = 64 << 20 };

struct source_file {
    char **lines;
    unsigned line_count;
    bool is_newer; /* than the capture, so its lines may have moved */
};

struct sources {
    GPtrArray *folders; /* real paths that end in a slash; the current directory is last */
    GHashTable *files;  /* by real path, so that no spelling of a name has one read again */
    GHashTable *names;  /* those files, or NULL, by the name in the capture */
    uint64_t recorded_us;
};

static void free_file(void *data)
{
    struct source_file *file = data;
    g_strfreev(file->lines);
    g_free(file);
}

static bool add_folder(struct sources *sources, const char *folder, GError **error)
{
    g_autofree char *inside = g_strconcat(folder, "/.", NULL);
    g_autofree char *real = realpath(inside, NULL);
    if (!real)
        return error_fail(error, "cannot use the source folder %s: %s", folder, g_strerror(errno));
    g_ptr_array_add(sources->folders, g_strconcat(real, real[1] ? "/" : "", NULL));
    return true;
}

struct sources *sources_new(char *const *folders, uint64_t recorded_us, GError **error)
{
    AUTO(sources) *sources = g_new(struct sources, 1);
    *sources =
        (struct sources){g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), recorded_us};
    for (; folders && *folders; folders++)
        if (!add_folder(sources, *folders, error))
            return NULL;
    return add_folder(sources, ".", error) ? g_steal_pointer(&sources) : NULL;
}

void sources_free(struct sources *sources)
{
    if (!sources)
        return;
    g_ptr_array_unref(sources->folders);
    g_hash_table_unref(sources->files);
    g_hash_table_unref(sources->names);
    g_free(sources);
}

static struct source_file *read_inside(const struct sources *sources, const char *folder,
                                       const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *text = NULL;
    struct stat status;

    /* Hidden files are where a home directory keeps its secrets. Those of /proc have no size. */
    if (!real || !g_str_has_prefix(real, folder) || strstr(real + strlen(folder) - 1, "/.") ||
        stat(real, &status) < 0 || !S_ISREG(status.st_mode) || !status.st_size ||
        status.st_size > SOURCE_SIZE_LIMIT)
        return NULL;
    struct source_file *file = g_hash_table_lookup(sources->files, real);
    if (file || !g_file_get_contents(real, &text, NULL, NULL))
        return file;
    file = g_new(struct source_file, 1);
    g_hash_table_insert(sources->files, g_steal_pointer(&real), file);
    file->lines = g_strsplit_set(text, "\n", -1);
    file->line_count = g_strv_length(file->lines);
    file->is_newer =
        (uint64_t)status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000 >
        sources->recorded_us;
    return file;
}

/* A tree that has moved is found by the longest end of the path that exists in the folder. */
static struct source_file *search(const struct sources *sources, const char *folder,
                                  const char *path, bool may_have_moved)
{
    struct source_file *file = path[0] == '/' ? read_inside(sources, folder, path) : NULL;
    for (const char *tail = path; tail && !file; tail = strchr(tail + 1, '/')) {
        g_autofree char *candidate = g_build_filename(folder, tail, NULL);
        file = read_inside(sources, folder, candidate);
        if (!may_have_moved || !*tail)
            break;
    }
    return file;
}

static const struct source_file *find_file(struct sources *sources, const char *path)
{
    void *file = NULL;
    if (g_hash_table_lookup_extended(sources->names, path, NULL, &file))
        return file;

    /* In the current directory, a namesake of a library's file would often be some other file. */
    bool has_gone = path[0] == '/' && !g_file_test(path, G_FILE_TEST_EXISTS);
    for (guint i = 0; i < sources->folders->len && !file; i++) {
        const char *folder = sources->folders->pdata[i];
        bool was_named = i + 1 < sources->folders->len;
        if (was_named || strcmp(folder, "/") != 0) /* where containers and daemons start */
            file = search(sources, folder, path, was_named || has_gone);
    }
    g_hash_table_insert(sources->names, g_strdup(path), file);
    return file;
}

const char *sources_line(struct sources *sources, const char *path, unsigned line, bool *is_newer)
{
    const struct source_file *file = find_file(sources, path);
    if (!file || !line || line > file->line_count)
        return NULL;
    *is_newer = file->is_newer;
    return file->lines[line - 1];
}

char *sources_quote(struct sources *sources, const char *path, unsigned line)
{
    bool is_newer;
    const char *whole = sources_line(sources, path, line, &is_newer);
    if (!whole)
        return NULL;
    g_autofree char *text = g_strdelimit(g_strdup(whole), "\t", ' ');
    return g_strconcat(is_newer ? " (file is newer than the capture)  " : "  ", g_strstrip(text),
                       NULL);
}
