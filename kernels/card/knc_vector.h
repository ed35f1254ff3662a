/* KNC's vector instructions, spelled in bytes since no free assembler knows them.
 *
 * Registers are given by number: zmm0 to zmm7, and k1 to k7. The compiler uses none of them, so
 * they keep their values between statements. These are macros so that each instruction has the
 * source line of its use. Every vector in memory must start on a 64-byte boundary.
 */
#pragma once

#include <stdint.h>

enum { KNC_VECTOR_BYTES = 64, KNC_LANES = 16 };

/* MVEX with prefix 66, 32-bit lanes and no swizzle. `first` is the first source, stored inverted;
 * an instruction that has none takes 0. */
#define KNC_MVEX(map, first, mask, opcode)                                                         \
    ".byte 0x62, 0xf0 + " #map ", 0x79 - 8 * " first ", 0x08 + " mask ", " #opcode

/* to = left OPCODE right */
#define KNC_COMBINE(opcode, to, left, right)                                                       \
    __asm__ volatile(KNC_MVEX(1, "%c1", "0", opcode) ", 0xc0 + 8 * %c0 + %c2"                      \
                     :                                                                             \
                     : "i"(to), "i"(left), "i"(right))

/* Between a register and (%rdi). */
#define KNC_MOVE(opcode, zmm, address)                                                             \
    __asm__ volatile(KNC_MVEX(1, "0", "0", opcode) ", 0x07 + 8 * %c0"                              \
                     :                                                                             \
                     : "i"(zmm), "D"(address)                                                      \
                     : "memory")

#define KNC_ZERO(zmm) KNC_COMBINE(0xef, zmm, zmm, zmm)              /* vpxord */
#define KNC_ADD(to, left, right) KNC_COMBINE(0xfe, to, left, right) /* vpaddd */
#define KNC_LOAD(zmm, address) KNC_MOVE(0x6f, zmm, address)         /* vmovdqa32 */
#define KNC_STORE(address, zmm) KNC_MOVE(0x7f, zmm, address)        /* vmovdqa32 */

/* vprefetch0 and vprefetch1 of (%rdi) */
#define KNC_PREFETCH(hint, address)                                                                \
    __asm__ volatile(".byte 0xc5, 0xf8, 0x18, 0x07 + 8 * " #hint : : "D"(address))
#define KNC_PREFETCH_TO_L1(address) KNC_PREFETCH(1, address)
#define KNC_PREFETCH_TO_L2(address) KNC_PREFETCH(2, address)

/* kxnor */
#define KNC_FILL_MASK(k) __asm__ volatile(".byte 0xc5, 0xf8, 0x46, 0xc0 + 9 * %c0" : : "i"(k))

/* The operands are those of KNC_GATHER: vpgatherdd (%rsi,indices,4), to {k}; jkzd or jknzd. */
#define KNC_GATHER_ONCE KNC_MVEX(2, "0", "%c2", 0x90) ", 0x04 + 8 * %c0, 0x86 + 8 * %c1\n"
#define KNC_MASK_JUMP(opcode, label)                                                               \
    ".byte 0xc4, 0xe0, 0x78 - 8 * %c2, " #opcode ", " #label " - . - 1\n"

/* Loads table[indices] into the lanes of mask k, and empties it. One instruction may serve only
 * some lanes, so it is repeated, in the shape that ICC gives it. `to` must not be `indices`. */
#define KNC_GATHER(to, table, indices, k)                                                          \
    __asm__ volatile("1: " KNC_GATHER_ONCE KNC_MASK_JUMP(0x74, 2f)                                 \
                         KNC_GATHER_ONCE KNC_MASK_JUMP(0x75, 1b) "2:"                              \
                     :                                                                             \
                     : "i"(to), "i"(indices), "i"(k), "S"(table)                                   \
                     : "memory")
