#include "host/record/fetcher.h"

#include <elf.h>

#include "host/base/file.h"
#include "host/binary/debug_files.h"
#include "host/capture/frames.h"

struct fetcher {
    struct session *session;
    struct writer *writer;
    struct indices *indices;
    const struct origins *origins;
    GQueue waiting;

    const struct mapped_file *file; /* being fetched */
    GBytes *parts[IMAGE_PART_COUNT];
    bool is_at_hand; /* it was copied from here, so it need not come back */
    enum image_part part;
    const char *path; /* of the file or candidate that was asked for */
    char **candidates, **next_candidate;
    GByteArray *content; /* NULL once it has turned out to be of no use */
};

struct fetcher *fetcher_new(struct session *session, struct writer *writer,
                            const struct origins *origins, struct indices *indices)
{
    struct fetcher *fetcher = g_new0(struct fetcher, 1);
    fetcher->session = session;
    fetcher->writer = writer;
    fetcher->indices = indices;
    fetcher->origins = origins;
    return fetcher;
}

static void forget_file(struct fetcher *fetcher)
{
    for (int part = 0; part < IMAGE_PART_COUNT; part++)
        g_clear_pointer(&fetcher->parts[part], g_bytes_unref);
    g_clear_pointer(&fetcher->candidates, g_strfreev);
    g_clear_pointer(&fetcher->content, g_byte_array_unref);
    fetcher->next_candidate = NULL;
}

void fetcher_free(struct fetcher *fetcher)
{
    if (!fetcher)
        return;
    forget_file(fetcher);
    g_queue_clear(&fetcher->waiting);
    g_free(fetcher);
}

static void request(struct fetcher *fetcher, int32_t handle, const char *path)
{
    struct wire_fetch fetch = {handle};
    fetcher->content = g_byte_array_new();
    fetcher->path = path;
    if (!fetcher->is_at_hand) {
        path = origins_remote_path(fetcher->origins, path);
        session_send(fetcher->session, WIRE_FETCH, &fetch, sizeof fetch, path, strlen(path));
    }
}

static void request_next_file(struct fetcher *fetcher)
{
    forget_file(fetcher);
    fetcher->part = IMAGE_BINARY;
    fetcher->file = g_queue_pop_head(&fetcher->waiting);
    if (fetcher->file) {
        fetcher->is_at_hand = origins_is_at_hand(fetcher->origins, fetcher->file->path);
        request(fetcher, fetcher->file->handle, fetcher->file->path);
    }
}

static void request_next(struct fetcher *fetcher)
{
    while (fetcher->parts[IMAGE_BINARY]) {
        if (!fetcher->parts[fetcher->part] && *fetcher->next_candidate) {
            request(fetcher, WIRE_NONE, *fetcher->next_candidate++);
            return;
        }
        if (++fetcher->part == IMAGE_PART_COUNT)
            break;
        g_strfreev(fetcher->candidates);
        fetcher->candidates = debug_candidates(fetcher->parts, fetcher->part, fetcher->file->path);
        fetcher->next_candidate = fetcher->candidates;
    }
    request_next_file(fetcher);
}

static void take_chunk(struct fetcher *fetcher, const uint8_t *bytes, size_t size)
{
    GByteArray *content = fetcher->content;
    if (!content)
        return;
    bool is_elf = content->len || (size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0);
    if (!is_elf || size > IMAGE_SIZE_LIMIT - content->len) {
        g_clear_pointer(&fetcher->content, g_byte_array_unref);
        return;
    }
    g_byte_array_append(content, bytes, size);
    writer_chunk(fetcher->writer, bytes, size);
}

static bool is_wanted(const struct fetcher *fetcher, GBytes *content)
{
    if (fetcher->part != IMAGE_BINARY)
        return debug_matches(fetcher->parts, fetcher->part, content);
    g_autofree char *build_id = debug_build_id(content);
    return !*fetcher->file->build_id || g_strcmp0(build_id, fetcher->file->build_id) == 0;
}

static void take_end(struct fetcher *fetcher, int error)
{
    g_autoptr(GBytes) content =
        fetcher->content ? g_byte_array_free_to_bytes(g_steal_pointer(&fetcher->content)) : NULL;
    if (!error && content && g_bytes_get_size(content) && is_wanted(fetcher, content))
        fetcher->parts[fetcher->part] = g_steal_pointer(&content);
    writer_part(fetcher->writer, fetcher->file->image, fetcher->part,
                fetcher->parts[fetcher->part]);
    if (fetcher->indices && fetcher->part == IMAGE_BINARY && fetcher->parts[IMAGE_BINARY])
        indices_add_image(fetcher->indices, fetcher->file->image, fetcher->parts[IMAGE_BINARY]);
    request_next(fetcher);
}

static void read_those_at_hand(struct fetcher *fetcher)
{
    while (fetcher->file && fetcher->is_at_hand) {
        g_autoptr(GBytes) content = file_map(fetcher->path, NULL);
        size_t size = 0;
        const uint8_t *bytes = content ? g_bytes_get_data(content, &size) : NULL;
        for (size_t done = 0; done < size; done += FRAME_UNPACKED_LIMIT)
            take_chunk(fetcher, bytes + done, MIN(size - done, FRAME_UNPACKED_LIMIT));
        take_end(fetcher, 0);
    }
}

void fetcher_add(struct fetcher *fetcher, const struct mapped_file *file)
{
    /* With neither, nothing could tell whether the file now at that path is the one that ran. */
    if (file->handle == WIRE_NONE && !*file->build_id &&
        !origins_is_at_hand(fetcher->origins, file->path))
        return;
    g_queue_push_tail(&fetcher->waiting, (void *)file);
    if (!fetcher->file)
        request_next_file(fetcher);
    read_those_at_hand(fetcher);
}

bool fetcher_receive(struct fetcher *fetcher, struct message *message)
{
    struct wire_number error;
    if (!fetcher->file)
        return false;
    if (message->type == WIRE_CHUNK)
        take_chunk(fetcher, message->body.at, cursor_left(&message->body));
    else if (cursor_copy(&message->body, &error, sizeof error))
        take_end(fetcher, error.value);
    read_those_at_hand(fetcher);
    return !message->body.failed;
}

bool fetcher_is_idle(const struct fetcher *fetcher)
{
    return !fetcher->file;
}
