# KNC instructions, spelled in bytes since no free assembler knows them.
.include "tests/binaries/function.inc"

# OPCODE (%rsi,%zmm1,8){%kMASK}, with REG in the ModRM byte.
.macro indexed opcode, reg, mask
    .byte 0x62, 0xf2, 0xf9, 0x08 + \mask, \opcode, 0x04 + 8 * \reg, 0xce
.endm
.macro gather mask=1, to=0
    indexed 0x92, \to, \mask
.endm
.macro scatter
    indexed 0xa2, 0, 1
.endm
.macro hint
    indexed 0xc6, 0, 1
.endm
.macro gather_prefetch
    .byte 0x62, 0xf2, 0x79, 0x09, 0xc6, 0x0c, 0x8e
.endm
.macro mask_jump opcode, mask, target
    .byte 0xc4, 0xe0, 0x78 - 8 * \mask, \opcode, \target - . - 1
.endm
.macro jkzd target, mask=1
    mask_jump 0x74, \mask, \target
.endm
.macro jknzd target, mask=1
    mask_jump 0x75, \mask, \target
.endm
.macro fill_mask # kxnor %k1, %k1
    .byte 0xc5, 0xf8, 0x46, 0xc9
.endm
.macro usual_loop what:vararg
1:  \what
    jkzd 2f
    \what
    jknzd 1b
2:
.endm
# The assembler notes a line only for an instruction that it knows, or at the next .loc.
.macro line number
    .loc 1 \number
    .loc 1 \number
.endm
