/* Compresses and seals pieces into a capture, and reads that with the command of the first byte. */
#include "host/capture/block.h"
#include "host/capture/frames.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/pieces.h"

/* With this bit in its type, a frame is sealed as it is. */
enum { AS_IT_IS = 0x80 };

static void add_program(GByteArray *file, struct cursor *body, GByteArray *part)
{
    bytes_add_number(part, cursor_number(body));
    bytes_add_number(part, cursor_number(body));
    GBytes *program =
        harness_program(piece_programs[cursor_number(body) % G_N_ELEMENTS(piece_programs)]);
    bytes_add_number(part, g_bytes_get_size(program));
    bytes_add_number(part, frames_content_key(program));

    g_autoptr(GByteArray) chunk = g_byte_array_new();
    bytes_add_number(chunk, 0);
    frames_compress(chunk, g_bytes_get_data(program, NULL), g_bytes_get_size(program));
    frames_add(file, 0, FRAME_CHUNK, chunk);
}

static void add_piece(GByteArray *file, uint8_t type, struct cursor body)
{
    g_autoptr(GByteArray) payload = g_byte_array_sized_new(1);
    const uint8_t *start = body.at;
    if (type == FRAME_PART) {
        add_program(file, &body, payload);
    } else if (type == FRAME_SAMPLES) {
        block_decode_head(&body, &(struct block_head){0});
        g_byte_array_append(payload, start, body.at - start);
        frames_compress(payload, body.at, cursor_left(&body));
    } else {
        g_byte_array_append(type == PIECE_BARE ? file : payload, start, cursor_left(&body));
    }
    if (type != PIECE_BARE)
        frames_add(file, 0, type & ~AS_IT_IS, payload);
}

static GBytes *seal(const uint8_t *data, size_t size)
{
    g_autoptr(GByteArray) file = g_byte_array_new();
    frames_add_header(file);
    uint8_t type;
    for (struct cursor rest = cursor_over(data, size), body; piece_next(&rest, &type, &body);)
        add_piece(file, type, body);
    return g_bytes_new(file->data, file->len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    g_autoptr(GBytes) capture = seal(data + 1, size - 1);
    harness_read(data[0], capture, harness_program("earlier.data"), "");
    return 0;
}
