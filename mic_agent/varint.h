/* LEB128 numbers, for the wire and for captures. */
#pragma once

#include <stdint.h>

enum { VARINT_LIMIT = 10 };

/* Writes at most VARINT_LIMIT bytes and returns their end. */
static inline uint8_t *varint_put(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* Folds a difference so that small ones of either sign stay short. */
static inline uint64_t varint_fold(uint64_t difference)
{
    return (difference << 1) ^ (0 - (difference >> 63));
}

static inline uint64_t varint_unfold(uint64_t folded)
{
    return (folded >> 1) ^ (0 - (folded & 1));
}
