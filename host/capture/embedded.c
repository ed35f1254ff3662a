#include "host/capture/embedded.h"

#include <stdatomic.h>

#include "host/base/parallel.h"
#include "host/capture/frames.h"

struct unpacker {
    const struct cursor *chunks;
    uint64_t *offsets; /* of each chunk in the file, and its end */
    uint8_t *content;
    atomic_bool has_failed;
};

static void unpack_chunk(size_t index, void *context)
{
    struct unpacker *unpacker = context;
    if (!frames_decompress_to(unpacker->content + unpacker->offsets[index],
                              unpacker->chunks[index]))
        unpacker->has_failed = true;
}

GBytes *embedded_unpack(const struct embedded_file *file)
{
    if (!file->chunks)
        return NULL;
    guint count = file->chunks->len;
    g_autofree uint64_t *offsets = g_new0(uint64_t, count + 1);
    struct unpacker unpacker = {(const struct cursor *)file->chunks->data, offsets};
    for (guint i = 0; i < count; i++)
        offsets[i + 1] = offsets[i] + frames_unpacked_size(unpacker.chunks[i]);
    if (offsets[count] != file->size)
        return NULL;
    unpacker.content = g_malloc(file->size + 1);
    parallel_for(count, unpack_chunk, &unpacker);
    g_autoptr(GBytes) bytes = g_bytes_new_take(unpacker.content, file->size);
    return !unpacker.has_failed && frames_content_key(bytes) == file->key ? g_steal_pointer(&bytes)
                                                                          : NULL;
}
