# Never run. Each function has one gather, and its name ends in what the code tells of it.
.include "tests/binaries/function.inc"

.macro gather index=%xmm1
    vpcmpeqd %ymm2, %ymm2, %ymm2
    vgatherdpd %ymm2, (%rsi,\index,8), %ymm0
.endm
.macro case name
    function \name
    .macro finish
        gather
        ret
        end \name
        .purgem finish
    .endm
.endm

.section .rodata
.balign 64
threes: .long 0, 3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 33, 36, 39, 42, 45
ones: .long 0, 1, 2, 3
falling: .long 3, 2, 1, 0
pairs: .long 0, 1, 0, 1
corners: .long 0, 100, 900, 5000
bytes: .byte 0, 5, 10, 15
cases: .long .Lfirst - cases, .Lsecond - cases
.data
changeable: .long 0, 3, 6, 9
.text

case _start
    finish
case constant_strided_24
    vmovdqa threes(%rip), %xmm1
    finish
case by_pointer_strided_24
    lea threes(%rip), %rax
    vmovdqa 16(%rax), %xmm1
    finish
case widened_strided_40
    vpmovzxbd bytes(%rip), %xmm1
    finish
case falling_strided_minus8
    vmovdqa falling(%rip), %xmm1
    finish
case constant_clustered
    vmovdqa pairs(%rip), %xmm1
    finish
case constant_random
    vmovdqa corners(%rip), %xmm1
    finish
case broadcast_uniform
    vpbroadcastd (%rdi), %xmm1
    finish
case plus_broadcast_contiguous
    vpbroadcastd (%rdi,%rcx,4), %xmm1
    vpaddd ones(%rip), %xmm1, %xmm1
    finish
case spilled_over_call_strided_24
    vmovdqa threes(%rip), %xmm1
    vmovdqu %xmm1, 16(%rsp)
    mov %rax, 8(%rsp)
    mov %rax, (%rdi)
    call _start
    vmovdqu 16(%rsp), %xmm1
    finish

case loaded_unknown
    vmovdqu (%rdi), %xmm1
    finish
case writable_unknown
    vmovdqu changeable(%rip), %xmm1
    finish
case times_variable_unknown
    vpbroadcastd (%rdi), %xmm1
    vpmulld ones(%rip), %xmm1, %xmm1
    finish
case over_call_unknown
    vmovdqa threes(%rip), %xmm1
    call _start
    finish
case paths_differ_unknown
    vmovdqa threes(%rip), %xmm1
    jz 1f
    vmovdqa ones(%rip), %xmm1
1:  finish
case spreading_in_loop_unknown
    vmovdqa ones(%rip), %xmm1
1:  vpaddd ones(%rip), %xmm1, %xmm1
    jnz 1b
    finish
case slot_overwritten_unknown
    vmovdqa threes(%rip), %xmm1
    vmovdqu %xmm1, 16(%rsp)
    mov %eax, (%rsp,%rcx,4)
    vmovdqu 16(%rsp), %xmm1
    finish
case slot_exposed_unknown
    vmovdqa threes(%rip), %xmm1
    vmovdqu %xmm1, 16(%rsp)
    lea 16(%rsp), %rdi
    call _start
    vmovdqu 16(%rsp), %xmm1
    finish
case merged_unknown
    vmovdqa32 threes(%rip), %xmm1{%k1}
    finish
case fallen_into_unknown
    vmovdqa ones(%rip), %xmm1
    lea cases(%rip), %rdx
    movslq (%rdx,%rdi,4), %rax
    add %rdx, %rax
    jmp *%rax
.Lfirst:
    vmovdqa threes(%rip), %xmm1
.Lsecond:
    finish
case changed_in_cold_part_unknown
    vmovdqa threes(%rip), %xmm1
    jz cold_part
.Lback:
    finish
function cold_part
    vmovdqu (%rdi), %xmm1
    jmp .Lback
end cold_part

# Each has one gather too.
function half_mask
    vmovdqa32 threes(%rip), %zmm1
    mov $0x5555, %eax
    kmovw %eax, %k1
    vgatherdps (%rsi,%zmm1,4), %zmm0{%k1}
    ret
end half_mask

function open_mask
    vmovdqa32 threes(%rip), %zmm1
    vgatherdps (%rsi,%zmm1,4), %zmm0{%k1}
    ret
end open_mask

function open_mask_uneven
    vmovdqa corners(%rip), %xmm1
    vgatherdpd %ymm2, (%rsi,%xmm1,8), %ymm0
    ret
end open_mask_uneven
