# A card's code for the tests of blame, and for the README's example. Never run.
.include "tests/binaries/knc.inc"
.file 1 "/project/spmv.c"
.text

.macro load_indices # vmovdqa32 (%rdi), %zmm1
    .byte 0x62, 0xf1, 0x79, 0x08, 0x6f, 0x0f
.endm
.macro gather_to_zmm26
    .byte 0x62, 0x62, 0xf9, 0x09, 0x92, 0x14, 0xce
.endm
.macro shuffle # vpshufd $0x44, %zmm26, %zmm27
    .byte 0x62, 0x01, 0x79, 0x08, 0x70, 0xda, 0x44
.endm
.macro idle count
    .rept \count
    inc %r9
    .endr
.endm

function spmv
    line 365
top:
    load_indices
    line 367
filling:
    fill_mask
gathering:
    usual_loop gather_to_zmm26
    line 368
shuffling:
    shuffle
    line 364
    add $64, %rdi
    cmp %rdi, %rdx
    jne top
    ret
end spmv

# A shuffle that is far from any load, on a value that none has made.
function far_shuffle
    line 400
    fill_mask
    usual_loop gather
    line 401
    idle 30
far_shuffling:
    shuffle
    ret
end far_shuffle

# The value outlives a call, as it does around ICC's vector maths.
function across_call
    line 450
gathering_before_call:
    usual_loop gather_to_zmm26
    call leaf
shuffling_after_call:
    shuffle
    ret
end across_call

function leaf
    idle 20
    ret
end leaf

# A load between the gather and its reader.
function load_between
    line 470
gathering_before_load:
    usual_loop gather_to_zmm26
    mov (%rdx), %rax
shuffling_after_load:
    shuffle
    idle 10
past_reach:
    inc %r9
    ret
end load_between

# Two loads that feed one instruction.
function twins
    line 500
first_twin:
    mov (%rdi), %rax
    line 501
second_twin:
    mov (%rsi), %rcx
    idle 20
sum_of_twins:
    add %rcx, %rax
    ret
end twins

# Loads on two ways into one instruction.
function fork
    line 600
    test %rax, %rax
    jz right
left:
    mov (%rdi), %rax
left_busy:
    jmp joined
right:
    inc %r9
right_busy:
    inc %r9
right_load:
    mov (%rsi), %rax
    jmp joined
    ud2
joined:
    inc %r9
    ret
end fork

# A miss before a call lands in the callee, and one before a return in the caller.
function _start
    line 700
before_call:
    mov (%rdi), %rcx
    call callee
returned:
    inc %r9
    idle 20
storing:
    mov %r9, (%rsi)
    mov (%rdi), %r8
stored:
    inc %r9
    ud2
end _start

function callee
    line 800
    inc %r9
    idle 20
before_return:
    mov (%rsi), %rdx
    ret
end callee
