# KNC code in every shape of site. Never run.
# The tests know the position of each instruction in its function.
.include "tests/binaries/knc.inc"
.file 1 "/project/kernel.c"
.text

function _start
    line 10
    fill_mask
    line 11
    usual_loop gather
    line 12
    .byte 0x62, 0x01, 0x79, 0x08, 0x70, 0xda, 0x44 # vpshufd $0x44, %zmm26, %zmm27
    ret
end _start

function single
    line 20
1:  gather
    jknzd 1b
    ret
end single

function unrolled
    line 30
    fill_mask
    hint
    hint
    nop
1:  gather
    jkzd 2f
    .rept 8
    gather
    .endr
    jknzd 1b
2:  ret
end unrolled

function back_to_back
    line 40
    usual_loop gather
    line 41
    usual_loop gather
    line 42
    usual_loop scatter
    ret
end back_to_back

function interleaved
    line 50
1:  gather 1, 0
    gather 2, 2
    jknzd 1b, 1
    jknzd 1b, 2
    ret
end interleaved

function prefetches
    usual_loop gather_prefetch
    .byte 0xc5, 0xf8, 0x18, 0x0e # vprefetch0 (%rsi)
    ret
end prefetches

function registers
    .byte 0xc5, 0xf8, 0x41, 0xca             # kand %k2, %k1
    .byte 0x62, 0xf1, 0x78, 0x08, 0x29, 0x06 # vmovaps %zmm0, (%rsi)
    .byte 0x62, 0xf1, 0xf9, 0x08, 0x58, 0xd9 # vaddpd %zmm1, %zmm0, %zmm3
    .byte 0x62, 0xf1, 0xf9, 0x09, 0x58, 0xd9 # vaddpd %zmm1, %zmm0, %zmm3{%k1}
    .byte 0x62, 0xf2, 0xf9, 0x08, 0xb8, 0xd9 # vfmadd231pd %zmm1, %zmm0, %zmm3
    .byte 0x62, 0xf2, 0x78, 0x08, 0xd0, 0x1e # vloadunpackld (%rsi), %zmm3
    .byte 0x62, 0xf2, 0x69, 0x09, 0x5c, 0xd9 # vpadcd %zmm1, %k2, %zmm3{%k1}
    ret
end registers

# Laid out as ICC does: the regions inside their parent, and the parent's rare path last.
function parent
    line 60
    call __kmpc_ok_to_fork
    jz 3f
    call 1f
    call 2f
0:  ret
    line 62
1:  mov (%rdi), %eax
    ret
    line 65
2:  mov %eax, (%rdi)
    ret
    line 61
3:  jmp 0b
end parent

function __kmpc_ok_to_fork
    ret
end __kmpc_ok_to_fork
