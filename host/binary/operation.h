/* The instructions with which compilers make index vectors and masks, reduced to a few steps. */
#pragma once

#include "host/binary/code.h"
#include "host/binary/lanes.h"

enum operand_kind {
    OPERAND_NONE,
    OPERAND_REGISTER,
    OPERAND_MEMORY,   /* at `number` from the register, or from 0 with none */
    OPERAND_INDEXED,  /* somewhere from the register */
    OPERAND_CONSTANT, /* `number` in every lane */
};

struct operand {
    enum operand_kind kind;
    int reg; /* its bit in a register set, or NO_REGISTER */
    uint64_t number;
    unsigned size;              /* of memory, in bytes */
    uint8_t picks[LANES_WORDS]; /* its broadcast, swizzle and shuffle; see lanes_pick */
};

enum operation_kind {
    OPERATION_UNKNOWN,
    OPERATION_MOVE,
    OPERATION_UNITE,   /* each source gives some words */
    OPERATION_PERMUTE, /* the first source holds the picks for the second */
    OPERATION_MATH,
    OPERATION_MULTIPLY_ADD,
    OPERATION_MULTIPLY_HALVES, /* the low halves of 8-byte lanes */
    OPERATION_RESIZE,
};

/* The last source is the mask, if there is one. */
enum { OPERATION_MASK = 3, OPERATION_SOURCE_LIMIT };

struct operation {
    enum operation_kind kind;
    enum lane_math math;
    unsigned lane_size;    /* of the result; 0 where any will do */
    unsigned element_size; /* of the source of OPERATION_RESIZE */
    unsigned masked_size;  /* the bytes that one bit of the mask governs */
    bool is_signed;
    bool clears_rest;      /* of a vector register, past the target's size */
    struct operand target; /* set for an unknown one too, if it is the first operand */
    struct operand sources[OPERATION_SOURCE_LIMIT];
};

struct operation operation_of(const struct image *image, const struct insn *insn);

/* The lane size at which a source is needed, for a result at `size`. */
unsigned operation_source_size(const struct operation *operation, int source, unsigned size);

/* `sources` have been through their picks. Lanes that may be masked off are not known. */
struct lanes operation_apply(const struct operation *operation, unsigned size,
                             const struct lanes *sources);
