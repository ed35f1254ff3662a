#include "host/record/upload.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "host/base/error.h"
#include "host/base/file.h"

enum { PIECE_SIZE = 128 << 10 };

static int create(struct session *session, unsigned mode, const char *path)
{
    struct wire_number head = {(int32_t)mode};
    return abs(session_ask(session, WIRE_CREATE, &head, sizeof head, path));
}

bool upload_make_scratch(struct session *session, GError **error)
{
    int refusal = session->scratch ? create(session, S_IFDIR | S_IRWXU, session->scratch) : EROFS;
    session->uses_scratch = !refusal;
    return !refusal || error_fail(error, "cannot make a temporary folder on %s: %s",
                                  session->destination, g_strerror(refusal));
}

static int send_content(struct session *session, GBytes *content)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(content, &size);
    for (size_t sent = 0; sent < size; sent += PIECE_SIZE) {
        session_send(session, WIRE_APPEND, NULL, 0, bytes + sent, MIN(PIECE_SIZE, size - sent));
        while (channel_backlog(session->channel))
            if (!channel_wait(session->channel, NULL))
                return EPIPE;
    }
    return abs(session_ask(session, WIRE_CLOSE, NULL, 0, ""));
}

int upload_bytes(struct session *session, unsigned mode, const char *copy, GBytes *content)
{
    return create(session, mode, copy) ?: send_content(session, content);
}

static bool list_entries(const char *path, const char *copy, GPtrArray *pending, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_ptr_array_add(pending, g_build_filename(path, name, NULL));
        g_ptr_array_add(pending, g_strdup(copy));
    }
    return folder;
}

/* Links are followed, so one that leads back to a folder on its own path would never end. */
static bool is_a_loop(const char *path, const struct stat *status)
{
    g_autofree char *above = g_canonicalize_filename(path, NULL);
    for (char *slash; (slash = strrchr(above, '/'));) {
        struct stat outer;
        *slash = '\0';
        if (stat(*above ? above : "/", &outer) == 0 && outer.st_dev == status->st_dev &&
            outer.st_ino == status->st_ino)
            return true;
    }
    return false;
}

/* A folder adds to `pending` each entry, and where that goes. */
static bool upload_one(struct session *session, const char *path, const char *folder,
                       struct origins *origins, GPtrArray *pending, GError **error)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return error_fail(error, "cannot copy %s: %s", path, g_strerror(errno));
    bool is_folder = S_ISDIR(status.st_mode);
    if (is_folder && is_a_loop(path, &status))
        return error_fail(error, "cannot copy %s: it is a link to a folder that holds it", path);
    g_autoptr(GBytes) content = is_folder ? NULL : file_map(path, error);
    if (!is_folder && !content)
        return false;

    g_autofree char *whole_path = g_canonicalize_filename(path, NULL);
    g_autofree char *name = g_path_get_basename(whole_path);
    g_autofree char *copy = g_build_filename(folder, name, NULL);
    int refusal = is_folder ? create(session, status.st_mode | S_IRWXU, copy)
                            : upload_bytes(session, status.st_mode, copy, content);
    if (refusal)
        return error_fail(error, "cannot copy %s to %s:%s: %s", path, session->destination, copy,
                          refusal == EEXIST ? "something has that name, and is not replaced"
                                            : g_strerror(refusal));
    if (is_folder)
        return list_entries(path, copy, pending, error);
    origins_add_copy(origins, copy, whole_path);
    return true;
}

bool upload(struct session *session, const char *path, const char *folder, struct origins *origins,
            GError **error)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(g_free);
    bool is_going = upload_one(session, path, folder, origins, pending, error);
    for (guint i = 0; is_going && i < pending->len; i += 2)
        is_going =
            upload_one(session, pending->pdata[i], pending->pdata[i + 1], origins, pending, error);
    return is_going;
}
