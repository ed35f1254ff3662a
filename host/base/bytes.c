#include "host/base/bytes.h"

#include "mic_agent/varint.h"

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
