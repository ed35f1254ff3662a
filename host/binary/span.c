#include "host/binary/span.h"

uint64_t span_take_leb128(struct span *span)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = span_take(span, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

const char *span_take_string(struct span *span)
{
    const char *string = (const char *)span->data;
    size_t size = span->size;
    size_t length = string ? strnlen(string, size) : 0;
    *span = span_from(*span, length + 1);
    return length < size ? string : NULL;
}

struct span span_terminated(struct span strings)
{
    const uint8_t *last = strings.data ? memrchr(strings.data, 0, strings.size) : NULL;
    return span_first(strings, last ? last + 1 - strings.data : 0);
}

const char *span_string(struct span terminated, uint64_t offset)
{
    return offset < terminated.size ? (const char *)terminated.data + offset : "";
}
