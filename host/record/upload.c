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

static bool upload_entries(struct session *session, const char *path, const char *copy,
                           struct origins *origins, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        if (!upload(session, entry, copy, origins, error))
            return false;
    }
    return folder;
}

bool upload(struct session *session, const char *path, const char *folder, struct origins *origins,
            GError **error)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return error_fail(error, "cannot copy %s: %s", path, g_strerror(errno));
    bool is_folder = S_ISDIR(status.st_mode);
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
        return upload_entries(session, path, copy, origins, error);
    origins_add_copy(origins, copy, whole_path);
    return true;
}
