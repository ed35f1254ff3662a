#include "host/capture/embedded.h"

#include <stdatomic.h>

#include "host/capture/capture.h"

/* Letting go of the capture's pages interrupts the other threads, so it is not done each time. */
enum { BYTES_BETWEEN_RELEASES = 2 << 20 };

struct unpacker {
    const struct capture *capture;
    atomic_size_t bytes_read;
    struct cursor chunks[];
};

static bool unpack_chunk(void *context, size_t index, uint8_t *out)
{
    struct unpacker *unpacker = context;
    bool is_whole = frames_decompress(out, unpacker->chunks[index]);
    size_t size = cursor_left(&unpacker->chunks[index]);
    if ((atomic_fetch_add(&unpacker->bytes_read, size) + size) % BYTES_BETWEEN_RELEASES < size)
        capture_release_all(unpacker->capture);
    return is_whole;
}

struct lazy_bytes *embedded_open(const struct capture *capture, const struct embedded_file *file)
{
    if (!file->chunks)
        return NULL;
    guint count = file->chunks->len;
    g_autofree uint64_t *starts = g_new0(uint64_t, count + 1);
    g_autofree struct unpacker *unpacker =
        g_malloc0(sizeof *unpacker + count * sizeof(struct cursor));
    unpacker->capture = capture;
    for (guint i = 0; i < count; i++) {
        const struct embedded_chunk *chunk = &g_array_index(file->chunks, struct embedded_chunk, i);
        unpacker->chunks[i] = chunk->packed;
        starts[i + 1] = starts[i] + chunk->size;
    }
    if (starts[count] != file->size)
        return NULL;
    AUTO(lazy_bytes) *lazy =
        lazy_bytes_new(g_steal_pointer(&starts), count, unpack_chunk, g_steal_pointer(&unpacker));

    /* Each chunk has passed its own check. Only where frames are missing can those of two files
     * have been joined. */
    bool is_own = !capture->damage.bytes || frames_content_key(lazy_bytes_whole(lazy)) == file->key;
    return is_own ? g_steal_pointer(&lazy) : NULL;
}
