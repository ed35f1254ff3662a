# Never run. The tests know the position of each instruction in its function.
.include "tests/binaries/function.inc"
.text

function _start
    vgatherdpd %ymm2, (%rsi,%xmm1,8), %ymm0
    vpgatherqq %ymm2, (%r9,%ymm11,8), %ymm0
    vgatherdps (%rsi,%zmm17,4), %zmm0{%k1}
    vpscatterdd %zmm0, 64(%rsi,%zmm1,4){%k2}
    vgatherpf0dps (%rsi,%zmm1,4){%k1}
    vpgatherdd %xmm2, (%esi,%xmm1,4), %xmm0
    ret
end _start

function accesses
    prefetcht0 (%rdi)
    mov (%rdi,%rcx), %eax
    mov %eax, (%rdi)
    addl $1, counter(%rip)
    lea (%rdi,%rcx), %rax
    nopw (%rax,%rax)
    push %rbx
    vmovapd %zmm0, (%rdi){%k1}
    vmovapd (%rdi), %zmm0{%k1}
    vmovapd (%rdi), %zmm0{%k1}{z}
    cmovb %esi, %eax
    mov (%rdi), %ah
    movhpd (%rdi), %xmm3
    mov %fs:40, %rax
    clflush (%rdi)
    call *%rax
end accesses

# The immediate holds the bytes of vgatherdpd %ymm2, (%rsi,%xmm1,8), %ymm0.
function decoy
    movabs $0xce0492ede2c4, %rax
    ret
end decoy

function switch
    cmp $2, %edi
    ja 2f
    jmp *(%rsi,%rdi,8)
    nop
    inc %eax
    jmp 2f
1:  dec %edi
    jnz 1b
2:  ret
end switch

# Each table ends in the start of a 10-byte MOV, which would swallow the gather after it.
function table_inside
    jmp 1f
    .byte 0x48, 0xb8
1:  vgatherdpd %ymm2, (%rsi,%xmm1,8), %ymm0
    nopw 256(%rax,%rax)
    ret
    .byte 0x48, 0xb8
end table_inside

function after_table
    vgatherdpd %ymm2, (%rsi,%xmm1,8), %ymm0
inner_label:
    ret
end after_table

function no_size
    nop
    ret

.weak weak_and_longest_alias
.globl __underscored_alias, brief
weak_and_longest_alias:
local_and_longer_alias:
__underscored_alias:
brief:
function best_alias
    ret
.irp name, weak_and_longest_alias, local_and_longer_alias, __underscored_alias, brief, best_alias
end \name
.endr

# Longer than a function may be, with a gather across the limit.
function huge
    .fill (1 << 18) - 1, 4, 0x08478b48 # mov 8(%rdi), %rax
    vgatherdpd %ymm2, (%rsi,%xmm1,8), %ymm0
    ret
end huge

.data
counter: .long 0
