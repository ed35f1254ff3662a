# Never run. As indices.s, for KNC; the gathers take eight doubles by zmm1.
.include "tests/binaries/knc.inc"

# An instruction on 32-bit lanes. FORM is its swizzle or broadcast.
.macro mvex map, opcode, first=0, form=0, mask=0
    .byte 0x62, 0xf0 + \map, 0x79 - 8 * \first, 0x08 + 16 * \form + \mask, \opcode
.endm
.macro from_constant to, label
    .byte 0x05 + 8 * \to
    .long \label - . - 4
.endm
.macro from_rdi to
    .byte 0x07 + 8 * \to
.endm
.macro from_register to, from
    .byte 0xc0 + 8 * \to + \from
.endm
.macro load to, label, mask=0 # vmovdqa32
    mvex 1, 0x6f, mask=\mask
    from_constant \to, \label
.endm
.macro set_mask number, bits # kmov
    mov $\bits, %eax
    .byte 0xc5, 0xf8, 0x92, 0xc0 + 8 * \number
.endm
.macro finish name
    fill_mask
    usual_loop gather
    ret
    end \name
.endm

.section .rodata
.balign 64
fours: .long 0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60
swapped: .long 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14
three: .long 3
.text

function _start
    finish _start

function advancing_strided_32
    load 1, fours
3:  fill_mask
    usual_loop gather
    mvex 1, 0xfe, first=1, form=1 # vpaddd (%rdi){1to16}, %zmm1, %zmm1
    from_rdi 1
    jnz 3b
    ret
end advancing_strided_32

function swizzled_contiguous
    load 2, swapped
    mvex 1, 0x6f, form=1 # vmovdqa32 %zmm2{cdab}, %zmm1
    from_register 1, 2
    finish swizzled_contiguous

function multiplied_strided_96
    load 2, fours
    mvex 2, 0x58 # vpbroadcastd (%rdi), %zmm1
    from_rdi 1
    mvex 2, 0xb5, first=2, form=1 # vpmadd231d three{1to16}, %zmm2, %zmm1
    from_constant 1, three
    finish multiplied_strided_96

function reversed_strided_minus32
    load 2, fours
    mvex 2, 0x6c, first=2, form=1 # vpsubrd (%rdi){1to16}, %zmm2, %zmm1
    from_rdi 1
    finish reversed_strided_minus32

function low_half_strided_32
    set_mask 2, 0xff
    load 1, fours, mask=2
    finish low_half_strided_32

function low_quarter_unknown
    set_mask 2, 0xf
    load 1, fours, mask=2
    finish low_quarter_unknown

function repeated_quarter_clustered
    mvex 2, 0x5a # vbroadcasti32x4 fours, %zmm1
    from_constant 1, fours
    finish repeated_quarter_clustered

# Loops over loaded indices.
.macro indexed_loop name, before:vararg
function \name
3:  mvex 1, 0x6f
    from_rdi 1
    fill_mask
    \before
    fill_mask
    usual_loop gather
    add $64, %rdi
    jnz 3b
    ret
end \name
.endm
.macro prefetch_indices # vprefetch0 512(%rdi)
    .byte 0xc5, 0xf8, 0x18, 0x8f
    .long 512
.endm
indexed_loop streams_indices_unknown, prefetch_indices
indexed_loop prefetches_unknown, usual_loop gather_prefetch
