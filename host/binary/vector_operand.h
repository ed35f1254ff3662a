/* How a gather or scatter forms its addresses. */
#pragma once

#include "host/binary/code.h"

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

/* Of x86-64 code. False if the bytes begin with any other instruction. */
bool vector_operand_decode(const uint8_t *bytes, size_t size, struct vector_operand *operand);

bool vector_operand_of(const struct image *image, const struct insn *insn,
                       struct vector_operand *operand);
