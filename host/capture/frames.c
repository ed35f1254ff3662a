#include "host/capture/frames.h"

#include <xxhash.h>
#include <zstd.h>

#include "host/base/error.h"

enum { ZSTD_LEVEL = 1 };

static const char magic[8] = {'M', 'I', 'C', 'P', 'R', 'O', 'F', '\n'};

struct file_header {
    char magic[sizeof magic];
    uint32_t version, check;
};

struct frame_header {
    uint32_t type_and_size, header_check, payload_check;
};

/* Seeded with the position, so that a frame inside an embedded file never passes for a real one. A
 * later version must seed otherwise, since a damaged header is taken for this version's. */
static uint32_t check_of(const void *bytes, size_t size, uint64_t offset)
{
    return (uint32_t)XXH3_64bits_withSeed(bytes, size, offset);
}

static uint32_t check_of_header(const struct file_header *header)
{
    return check_of(header, offsetof(struct file_header, check), 0);
}

static struct file_header own_header(void)
{
    struct file_header header = {.version = CAPTURE_VERSION};
    memcpy(header.magic, magic, sizeof magic);
    header.check = check_of_header(&header);
    return header;
}

void frames_add_header(GByteArray *out)
{
    struct file_header header = own_header();
    g_byte_array_append(out, (const uint8_t *)&header, sizeof header);
}

void frames_add(GByteArray *out, uint64_t offset, enum frame_type type, const GByteArray *payload)
{
    g_assert(payload->len <= FRAME_SIZE_LIMIT);
    offset += out->len;
    struct frame_header header = {.type_and_size = type | payload->len << 8};
    header.header_check = check_of(&header.type_and_size, sizeof header.type_and_size, offset);
    header.payload_check = check_of(payload->data, payload->len, offset);
    g_byte_array_append(out, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(out, payload->data, payload->len);
}

/* Either half of the header tells, so that damage to the other does not hide a capture. */
bool frames_is_capture(const void *bytes, size_t size)
{
    struct file_header header = {0}, own = own_header();
    if (size)
        memcpy(&header, bytes, MIN(size, sizeof header));
    return memcmp(header.magic, magic, sizeof magic) == 0 ||
           (header.version == own.version && header.check == own.check);
}

bool frames_begin_a_capture(const void *bytes, size_t size)
{
    return !size || memcmp(bytes, magic, MIN(size, sizeof magic)) == 0 ||
           frames_is_capture(bytes, size);
}

void frames_note_damage(struct damage *damage, size_t offset, size_t size, unsigned type)
{
    damage->first = damage->bytes ? MIN(damage->first, offset) : offset;
    damage->bytes += size;
    damage->types |= 1U << (type < FRAME_TYPE_COUNT ? type : FRAME_UNKNOWN);
}

bool frames_open(struct frame_reader *reader, const void *bytes, size_t size, GError **error)
{
    struct file_header header;
    if (!size)
        return error_fail(error, "the file is empty");
    if (!frames_begin_a_capture(bytes, size))
        return error_fail(error, "not a micprof capture");
    if (size < sizeof header)
        return error_fail(error, "the capture is cut off inside its header");
    memcpy(&header, bytes, sizeof header);
    *reader = (struct frame_reader){.bytes = bytes, .size = size, .offset = sizeof header};
    if (header.check != check_of_header(&header))
        frames_note_damage(&reader->damage, 0, sizeof header, FRAME_RUN);
    else if (header.version > CAPTURE_VERSION)
        return error_fail(error,
                          "the capture has format version %u, and this micprof reads up to %d: "
                          "use a newer micprof",
                          header.version, CAPTURE_VERSION);
    return true;
}

void frames_reject(struct frame_reader *reader, const struct frame *frame)
{
    frames_note_damage(&reader->damage, frame->offset, reader->offset - frame->offset, frame->type);
}

bool frames_next(struct frame_reader *reader, struct frame *frame)
{
    struct frame_header header;
    while (reader->size - reader->offset >= sizeof header) {
        size_t offset = reader->offset;
        memcpy(&header, reader->bytes + offset, sizeof header);
        if (header.header_check !=
            check_of(&header.type_and_size, sizeof header.type_and_size, offset)) {
            frames_note_damage(&reader->damage, reader->offset++, 1, FRAME_UNKNOWN);
            continue;
        }
        size_t size = header.type_and_size >> 8;
        if (size > reader->size - offset - sizeof header)
            break;
        const uint8_t *payload = reader->bytes + offset + sizeof header;
        reader->offset += sizeof header + size;
        *frame = (struct frame){header.type_and_size & 0xff, offset, cursor_over(payload, size)};
        if (header.payload_check == check_of(payload, size, offset))
            return true;
        frames_reject(reader, frame);
    }
    return false;
}

static void free_compressor(void *context)
{
    ZSTD_freeCCtx(context);
}

void frames_compress(GByteArray *out, const void *bytes, size_t size)
{
    static GPrivate of_thread = G_PRIVATE_INIT(free_compressor);
    ZSTD_CCtx *context = g_private_get(&of_thread);
    if (!context)
        g_private_set(&of_thread, context = ZSTD_createCCtx());
    g_assert(size <= FRAME_UNPACKED_LIMIT);
    size_t start = out->len, room = ZSTD_compressBound(size);
    g_byte_array_set_size(out, start + room);
    size_t packed = ZSTD_compressCCtx(context, out->data + start, room, bytes, size, ZSTD_LEVEL);
    g_assert(!ZSTD_isError(packed));
    g_byte_array_set_size(out, start + packed);
}

static void free_decompressor(void *context)
{
    ZSTD_freeDCtx(context);
}

size_t frames_unpacked_size(struct cursor packed)
{
    unsigned long long size = ZSTD_getFrameContentSize(packed.at, cursor_left(&packed));
    return size > FRAME_UNPACKED_LIMIT ? 0 : size;
}

bool frames_decompress(void *out, struct cursor packed)
{
    static GPrivate of_thread = G_PRIVATE_INIT(free_decompressor);
    ZSTD_DCtx *context = g_private_get(&of_thread);
    if (!context)
        g_private_set(&of_thread, context = ZSTD_createDCtx());
    size_t size = frames_unpacked_size(packed);
    return size && ZSTD_decompressDCtx(context, out, size, packed.at, cursor_left(&packed)) == size;
}

uint64_t frames_content_key(GBytes *content)
{
    return XXH3_64bits(g_bytes_get_data(content, NULL), g_bytes_get_size(content));
}
