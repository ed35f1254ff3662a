#include "host/base/bytes.h"

#include <emmintrin.h>

#include "mic_agent/varint.h"

enum { WINDOW = 32, SHORT_NUMBER = sizeof(uint32_t) };

/* A bit for each byte of the window that ends a number. */
static uint32_t find_ends(const uint8_t *window)
{
    const __m128i *halves = (const __m128i *)window;
    return ~(_mm_movemask_epi8(_mm_loadu_si128(halves)) |
             (uint32_t)_mm_movemask_epi8(_mm_loadu_si128(halves + 1)) << WINDOW / 2);
}

/* Takes the short numbers that a window begins with, and returns how many. With their ends known
 * beforehand, none waits for the one before it, and no branch depends on a length. */
static size_t take_window(struct cursor *cursor, uint64_t *restrict values)
{
    const uint8_t *window = cursor->at;
    uint32_t ends = find_ends(window);
    if (ends == UINT32_MAX) {
        for (size_t i = 0; i < WINDOW; i++)
            values[i] = window[i];
        cursor->at += WINDOW;
        return WINDOW;
    }
    size_t count = 0, start = 0;
    for (; ends; ends &= ends - 1) {
        size_t end = __builtin_ctz(ends) + 1;
        if (end - start > SHORT_NUMBER)
            break;
        uint32_t bytes;
        memcpy(&bytes, window + start, sizeof bytes);
        uint32_t last_bytes = ~bytes & 0x80808080;
        bytes &= last_bytes ^ (last_bytes - 1);
        bytes = (bytes & 0x007f007f) | (bytes & 0x7f007f00) >> 1;
        values[count++] = (bytes & 0xffff) | bytes >> 16 << 14;
        start = end;
    }
    cursor->at += start;
    return count;
}

void cursor_numbers(struct cursor *cursor, uint64_t *values, size_t count)
{
    struct cursor local = *cursor; /* so that the loop keeps it in registers */
    for (size_t done = 0; done < count;) {
        bool has_window = count - done >= WINDOW && cursor_left(&local) >= WINDOW + SHORT_NUMBER;
        size_t taken = has_window ? take_window(&local, values + done) : 0;
        if (!taken)
            values[done + taken++] = cursor_number(&local);
        done += taken;
    }
    *cursor = local;
}

void cursor_skip_numbers(struct cursor *cursor, size_t count)
{
    for (; count > WINDOW && cursor_left(cursor) >= WINDOW; cursor->at += WINDOW) {
        uint32_t ends = find_ends(cursor->at);
        count -= ends == UINT32_MAX ? WINDOW : __builtin_popcount(ends);
    }
    for (; count && !cursor->failed; count--)
        cursor_number(cursor);
}

bool cursor_copy(struct cursor *cursor, void *to, size_t size)
{
    if (size > cursor_left(cursor)) {
        memset(to, 0, size);
        return cursor_fail(cursor);
    }
    memcpy(to, cursor->at, size);
    cursor->at += size;
    return true;
}

const char *cursor_string(struct cursor *cursor, GStringChunk *strings)
{
    uint64_t length = cursor_number(cursor);
    if (length > cursor_left(cursor))
        length = cursor_fail(cursor);
    cursor->at += length;
    return g_string_chunk_insert_len(strings, (const char *)cursor->at - length,
                                     (gssize)MIN(length, BYTES_STRING_LIMIT));
}

void bytes_add_number(GByteArray *bytes, uint64_t value)
{
    uint8_t encoded[VARINT_LIMIT];
    g_byte_array_append(bytes, encoded, varint_put(encoded, value) - encoded);
}

void bytes_add_string(GByteArray *bytes, const char *text)
{
    size_t length = text ? strnlen(text, BYTES_STRING_LIMIT) : 0;
    bytes_add_number(bytes, length);
    g_byte_array_append(bytes, (const uint8_t *)text, length);
}
