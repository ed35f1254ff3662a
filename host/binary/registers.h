/* The registers that instructions use. Equal sets share a number, which is all that an instruction
 * stores. */
#pragma once

#include <stdint.h>

/* Bit positions in a register set. Within a class, registers go by their number in the encoding.
 * A write that keeps part of the old value (8 or 16 bits, CMOV, a merging mask) is a read too. */
enum { REGISTER_GPR = 0, REGISTER_VECTOR = 16, REGISTER_MASK = 48, REGISTER_FLAGS = 56 };
enum { NO_REGISTER = -1 };
#define REGISTERS_KEPT_BY_CALLS (0xf038ULL << REGISTER_GPR) /* rbx, rsp, rbp, r12 to r15 */

struct register_sets {
    uint64_t reads, writes;
    uint64_t address_reads; /* those of `reads` that form its address */
};

enum { REGISTER_SETS_BITS = 25, REGISTER_PAGE_BITS = 12 };

extern struct register_sets *register_pages[1 << (REGISTER_SETS_BITS - REGISTER_PAGE_BITS)];

/* Thread-safe. The number lasts as long as the process. Number 0 has no registers. */
uint32_t register_sets_number(const struct register_sets *sets);

static inline struct register_sets *register_sets_at(uint32_t number)
{
    return &register_pages[number >> REGISTER_PAGE_BITS][number % (1 << REGISTER_PAGE_BITS)];
}
