#include "host/cli/input_files.h"

#include <sys/stat.h>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/order.h"
#include "host/base/text.h"
#include "host/capture/frames.h"
#include "host/capture/merge.h"
#include "host/import/file_time.h"
#include "host/import/import.h"
#include "host/record/rank.h"

/* Nothing in a table's bytes tells it from a result in CSV, so -o must know the file itself. */
static GArray *loaded_files; /* struct stat */

struct opener {
    struct input_files files;
    GPtrArray *captures;
    GHashTable *contents; /* the path of each file's bytes */
    GPtrArray *notices;
    GError *first_failure; /* of the captures that were too damaged to be read */
    unsigned failures, repeats;
};

static void note_loaded(const char *path)
{
    struct stat status;
    if (!loaded_files)
        loaded_files = g_array_new(false, false, sizeof status);
    if (stat(path, &status) == 0)
        g_array_append_val(loaded_files, status);
}

bool input_was_loaded(const char *path)
{
    struct stat status;
    if (!loaded_files || stat(path, &status) < 0)
        return false;
    for (guint i = 0; i < loaded_files->len; i++) {
        const struct stat *loaded = &g_array_index(loaded_files, struct stat, i);
        if (loaded->st_dev == status.st_dev && loaded->st_ino == status.st_ino)
            return true;
    }
    return false;
}

static guint hash_size(const void *bytes)
{
    return g_bytes_get_size((GBytes *)bytes);
}

static bool is_repeat(struct opener *opener, GBytes *bytes, const char *path)
{
    const char *first = g_hash_table_lookup(opener->contents, bytes);
    if (first && !opener->repeats++)
        g_ptr_array_add(
            opener->notices,
            strcmp(first, path) == 0
                ? g_strdup_printf("%s is named twice; each input counts once.", path)
                : g_strdup_printf("%s is the same as %s; each input counts once.", path, first));
    return first;
}

/* One rank that died before it wrote anything must not keep the others from being read. */
static bool add_file(struct opener *opener, const char *path, GPtrArray *captures, GError **error)
{
    g_autoptr(GBytes) bytes = file_map(path, NULL);
    note_loaded(path);
    if (bytes && is_repeat(opener, bytes, path))
        return true;
    GError *failure = NULL;
    struct capture *capture =
        import_open(path, opener->files.binary, opener->files.event, &failure);
    if (capture) {
        capture->path = run_keep(capture->run, path);
        g_ptr_array_add(captures, capture);
        if (bytes)
            g_hash_table_insert(opener->contents, g_steal_pointer(&bytes), g_strdup(path));
        return true;
    }
    bool is_damaged =
        bytes && failure->code == ERROR_FAILED &&
        frames_begin_a_capture(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    if (is_damaged)
        g_propagate_error(opener->failures++ ? NULL : &opener->first_failure, failure);
    else
        g_propagate_error(error, failure);
    return is_damaged;
}

static int compare_newest_first(const void *left, const void *right)
{
    const struct capture *a = *(struct capture *const *)left, *b = *(struct capture *const *)right;
    return ORDER(b->run->started_us, a->run->started_us);
}

/* An earlier job with more ranks, or on other hosts, leaves files that the last did not replace. */
static bool add_last_job(struct opener *opener, const GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)capture_free);
    for (guint i = 0; i < paths->len; i++)
        if (!add_file(opener, paths->pdata[i], found, error))
            return false;
    g_ptr_array_sort(found, compare_newest_first);

    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    const struct capture *newest = found->len ? found->pdata[0] : NULL, *stale = NULL;
    for (guint i = 0; i < found->len; i++) {
        const struct capture *capture = found->pdata[i];
        if (run_is_of_same_job(capture->run, newest->run) &&
            g_hash_table_add(ranks, GINT_TO_POINTER(capture->run->rank)))
            g_ptr_array_add(opener->captures, g_steal_pointer(&found->pdata[i]));
        else
            stale = capture;
    }
    unsigned left_out = found->len - g_hash_table_size(ranks);
    if (stale)
        g_ptr_array_add(opener->notices,
                        g_strdup_printf("Left out: %u capture%s of earlier jobs, such as %s.",
                                        left_out, text_plural(left_out), stale->path));
    return true;
}

/* 0 for a file that is not there. */
static uint64_t written_us(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? import_time_us(&status) + 1 : 0;
}

static bool add_name(struct opener *opener, const char *path, GError **error)
{
    bool is_default = !opener->files.count;
    uint64_t own_us = written_us(path), ranks_us = 0;
    g_autoptr(GPtrArray) ranks = own_us && opener->files.count > 1 ? NULL : rank_files(path);
    for (guint i = 0; ranks && i < ranks->len; i++)
        ranks_us = MAX(ranks_us, written_us(ranks->pdata[i]));

    if (ranks_us > own_us && (is_default || !own_us))
        return add_last_job(opener, ranks, error);
    if (ranks_us > own_us)
        g_ptr_array_add(opener->notices,
                        g_strdup_printf("%s is older than the ranks' captures beside it, such as "
                                        "%s. Name those to read them.",
                                        path, (const char *)ranks->pdata[0]));
    if (is_default && !own_us)
        return error_fail(
            error, "there is no %s here: run `micprof record` first, or name a capture", path);
    return add_file(opener, path, opener->captures, error);
}

static struct capture *open_all(struct opener *opener, GError **error)
{
    struct input_files files = opener->files;
    for (unsigned i = 0; i < MAX(files.count, 1); i++)
        if (!add_name(opener, files.count ? files.paths[i] : DEFAULT_CAPTURE, error))
            return NULL;
    if (!opener->captures->len) {
        g_propagate_error(error, g_steal_pointer(&opener->first_failure));
        return NULL;
    }

    struct capture *capture =
        opener->captures->len == 1 && !opener->failures
            ? g_ptr_array_steal_index(opener->captures, 0)
            : merge_captures(g_steal_pointer(&opener->captures), files.event, error);
    if (!capture)
        return NULL;
    for (guint i = 0; i < opener->notices->len; i++)
        run_notice(capture->run, "%s", (const char *)opener->notices->pdata[i]);
    if (opener->failures) {
        capture->has_end = false;
        run_notice(capture->run, "%u input%s could not be read, and %s in no figure here%s %s.",
                   opener->failures, text_plural(opener->failures),
                   opener->failures == 1 ? "is" : "are",
                   opener->failures == 1 ? ":" : "; the first is", opener->first_failure->message);
    }
    return capture;
}

struct capture *input_files_open(struct input_files files, GError **error)
{
    g_autoptr(GHashTable) contents =
        g_hash_table_new_full(hash_size, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
    struct opener opener = {files, g_ptr_array_new_with_free_func((GDestroyNotify)capture_free),
                            contents, notices};
    struct capture *capture = open_all(&opener, error);
    g_clear_pointer(&opener.captures, g_ptr_array_unref);
    g_clear_error(&opener.first_failure);
    return capture;
}
