/* Reads untrusted bytes without leaving their bounds. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* Whatever is absent, or out of bounds, is an empty span. */
struct span {
    const uint8_t *data;
    size_t size;
};

static inline struct span span_from(struct span span, uint64_t offset)
{
    if (offset >= span.size)
        return (struct span){0};
    return (struct span){span.data + offset, span.size - offset};
}

static inline struct span span_first(struct span span, uint64_t size)
{
    return (struct span){span.data, span.size < size ? span.size : size};
}

/* Each takes a little-endian value off the front. Past the end they give 0 or NULL, and empty the
 * span. */
static inline uint64_t span_take(struct span *span, size_t size)
{
    uint64_t value = 0;
    if (span->data && size <= span->size)
        memcpy(&value, span->data, size);
    *span = span_from(*span, size);
    return le64toh(value);
}

uint64_t span_take_leb128(struct span *span);
const char *span_take_string(struct span *span);

/* Cuts a string table after its last terminator, which makes span_string safe. */
struct span span_terminated(struct span strings);
const char *span_string(struct span terminated, uint64_t offset);
