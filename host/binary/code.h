/* A function's instructions, with their control flow and their memory-access sites. */
#pragma once

#include "host/binary/image.h"
#include "host/binary/registers.h"

enum site_kind {
    SITE_GATHER,
    SITE_SCATTER,
    SITE_PREFETCH,
    SITE_LOAD, /* read-modify-write included */
    SITE_STORE,
    SITE_OTHER,
    SITE_UNRESOLVED, /* never an instruction's: for events with no cause in reach */
    SITE_KIND_COUNT
};

enum flow {
    FLOW_NEXT,
    FLOW_BRANCH, /* conditional */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_RETURN,
    FLOW_STOP, /* a trap, or bytes that do not decode */
};

/* What an instruction does to data memory, the stack included. LEA and long NOPs do nothing.
 * ACCESS_STACK comes on top of the others, for an address that follows the stack pointer. */
enum { ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_PREFETCH = 4, ACCESS_STACK = 8 };

enum { INSN_BYTES_MAX = 15, INSN_INDEX_BITS = 21 };
G_STATIC_ASSERT(IMAGE_FUNCTION_BYTES_MAX < 1 << INSN_INDEX_BITS);

/* Small, since a large program's sampled functions hold millions. */
struct insn {
    uint64_t address;
    uint64_t site
        : INSN_INDEX_BITS; /* index of the instruction that names its site; mostly its own */

    /* From its own address to the one that it names. Only a 64-bit absolute operand can be further
     * off, and then lies outside the image. */
    int64_t named_distance : 64 - INSN_INDEX_BITS;
    unsigned register_sets : REGISTER_SETS_BITS; /* see insn_registers */
    unsigned kind : 3;   /* enum site_kind of this instruction alone; a gather hint is a prefetch */
    unsigned access : 4; /* ACCESS_ bits */
    unsigned block : INSN_INDEX_BITS; /* index of its basic block */
    unsigned length : 4;
    unsigned flow : 3; /* enum flow */
    bool has_target : 1, has_data_address : 1;
    bool starts_block : 1, ends_block : 1;
};
G_STATIC_ASSERT(sizeof(struct insn) == 24);

static inline const struct register_sets *insn_registers(const struct insn *insn)
{
    return register_sets_at(insn->register_sets);
}

/* Of a direct branch, jump or call; else 0. */
static inline uint64_t insn_target(const struct insn *insn)
{
    return insn->has_target ? insn->address + (int64_t)insn->named_distance : 0;
}

/* Of a RIP-relative or absolute memory operand; else 0. */
static inline uint64_t insn_data_address(const struct insn *insn)
{
    return insn->has_data_address ? insn->address + (int64_t)insn->named_distance : 0;
}

/* Instructions that run one after the other. Each range ends where the next block's starts. */
struct basic_block {
    uint32_t first;                    /* index of an instruction */
    uint32_t successors, predecessors; /* where they start in the function's `neighbours` */
};

/* A direct call, or a direct jump out of the function. */
struct departure {
    const struct function *destination;
    uint32_t index;
    uint32_t offset : 24; /* of its target in the destination */
    uint32_t flow : 3;
};

/* Instructions in address order. All those of a KNC gather or scatter loop, with its hints and
 * mask jumps, have the first gather or scatter as their site. */
struct code {
    const struct function *function;
    const struct insn *insns;
    uint32_t count, block_count, departure_count, return_count;
    const struct basic_block *blocks; /* and one more, that ends the last */
    const uint32_t *neighbours;       /* indices of instructions */
    const struct departure *departures;
    const uint32_t *returns;
    struct loop *loops; /* for loops.c: one for each block, or NULL */
};

/* Indices of instructions. Read them with index_at. */
struct index_list {
    const uint32_t *indices;
    uint32_t count, only;
};

static inline uint32_t index_at(struct index_list list, uint32_t i)
{
    return list.indices ? list.indices[i] : list.only;
}

/* Decodes on first use. The image owns the result. Thread-safe. */
const struct code *code_of(struct image *image, const struct function *function);

/* For the image. */
void code_free(struct code *code);

/* The index of the instruction that starts at `address`, or -1. */
int64_t code_find(const struct code *code, uint64_t address);

/* The function that an instruction calls or jumps out to, or NULL. */
const struct function *code_destination(struct image *image, const struct code *code,
                                        uint32_t index);

static inline const struct basic_block *code_block(const struct code *code, uint32_t index)
{
    return &code->blocks[code->insns[index].block];
}

/* Edges within the function. A call leads to the instruction after it, and an indirect jump to
 * each block that nothing else reaches. Padding that never runs has no edges. */
static inline struct index_list code_successors(const struct code *code, uint32_t index)
{
    if (!code->insns[index].ends_block)
        return (struct index_list){NULL, 1, index + 1};
    const struct basic_block *block = code_block(code, index);
    return (struct index_list){code->neighbours + block->successors,
                               block[1].successors - block->successors};
}

static inline struct index_list code_predecessors(const struct code *code, uint32_t index)
{
    if (!code->insns[index].starts_block)
        return (struct index_list){NULL, 1, index - 1};
    const struct basic_block *block = code_block(code, index);
    return (struct index_list){code->neighbours + block->predecessors,
                               block[1].predecessors - block->predecessors};
}

/* AT&T syntax. Free with g_free. */
char *code_format(struct image *image, const struct insn *insn);

const char *site_kind_name(enum site_kind kind);
