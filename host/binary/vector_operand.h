/* How an AVX2 or AVX-512 gather or scatter forms its addresses. */
#pragma once

#include "host/binary/image.h"

enum segment { SEGMENT_FLAT, SEGMENT_FS, SEGMENT_GS };

enum { NO_BASE = -1 };

/* Registers go by their number in the encoding. */
struct vector_operand {
    int64_t displacement;
    int8_t base;
    uint8_t index, mask;
    bool has_opmask;                  /* else the mask is a vector register */
    uint8_t index_size, element_size; /* in bytes */
    uint8_t lanes, scale;
    uint8_t address_bits;
    enum segment segment;
};

/* False if the bytes begin with any other instruction. */
bool vector_operand_decode(const uint8_t *bytes, size_t size, struct vector_operand *operand);
