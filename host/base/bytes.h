/* Numbers and strings in a byte buffer. Numbers are LEB128; a string is its length and its bytes.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Longer strings are cut, since a report may repeat one in every row. */
enum { BYTES_STRING_LIMIT = 4096 };

/* Reads bytes that are not trusted. A bad read sets `failed` and gives 0, as do all after it, so
 * one check at the end is enough. */
struct cursor {
    const uint8_t *at, *end;
    bool failed;
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
    return (struct cursor){bytes, (const uint8_t *)bytes + size, false};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return cursor->end - cursor->at;
}

static inline uint64_t cursor_fail(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->failed = true;
    return 0;
}

static inline uint64_t cursor_number(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (G_LIKELY(byte < 0x80))
            return value;
    }
    return cursor_fail(cursor);
}

static inline uint64_t cursor_number_below(struct cursor *cursor, uint64_t limit)
{
    uint64_t value = cursor_number(cursor);
    return G_LIKELY(value < limit) ? value : cursor_fail(cursor);
}

/* As many calls of cursor_number, but several times faster. */
void cursor_numbers(struct cursor *cursor, uint64_t *values, size_t count);

/* Passes over so many numbers, faster still. */
void cursor_skip_numbers(struct cursor *cursor, size_t count);

/* Copies the next `size` bytes, or zeroes. Returns whether they were there. */
bool cursor_copy(struct cursor *cursor, void *to, size_t size);

/* Never NULL; `strings` owns the result. */
const char *cursor_string(struct cursor *cursor, GStringChunk *strings);

void bytes_add_number(GByteArray *bytes, uint64_t value);
void bytes_add_string(GByteArray *bytes, const char *text);
