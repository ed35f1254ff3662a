/* Cuts a function's bytes into instructions, and groups them into sites. */
#pragma once

#include "host/binary/decoder.h"
#include "host/binary/elf_file.h"

struct listing {
    struct insn *insns; /* they cover the function without a gap */
    uint8_t *roles;     /* enum role of each */
    uint32_t count;
    uint32_t *holders;   /* for each byte, the index of its instruction */
    uint32_t *transfers; /* the indices of those whose flow is not FLOW_NEXT */
    uint32_t transfer_count;
    struct function extent;
};

struct listing *listing_read(const struct elf_file *file, const struct function *function);
void listing_free(struct listing *listing);
DEFINE_AUTO(listing)

/* The index of the instruction that holds the byte at `address`, or -1. */
static inline int64_t listing_holder(const struct listing *listing, uint64_t address)
{
    uint64_t offset = address - listing->extent.start;
    return offset < listing->extent.end - listing->extent.start ? (int64_t)listing->holders[offset]
                                                                : -1;
}

/* Whether the next instruction can run after this one, and whether its target can. */
static inline bool falls_through(const struct insn *insn)
{
    return insn->flow == FLOW_NEXT || insn->flow == FLOW_BRANCH || insn->flow == FLOW_CALL;
}

static inline bool jumps_directly(const struct insn *insn)
{
    return insn_target(insn) && (insn->flow == FLOW_BRANCH || insn->flow == FLOW_JUMP);
}

/* As a switch does. A jump through one fixed pointer is a tail call instead. */
static inline bool jumps_by_register(const struct insn *insn)
{
    return insn->flow == FLOW_JUMP && !insn_target(insn) && !insn_data_address(insn);
}
