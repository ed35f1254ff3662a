/* Every form of CMOVcc, each as a function. Assembled with mic_agent/no_cmov.s and without, under
 * two names for CASES. The structs are in tests/unit/no_cmov_test.c. */

.macro case instruction:vararg
    .text
1:  \instruction
    ret
    .section .rodata
2:  .asciz "\instruction"
    .data
    .quad run, 1b, 2b
.endm

.macro sources mnemonic, other, destination
    case \mnemonic %\other, %\destination
    case \mnemonic %\destination, %\destination
    case \mnemonic (%rsi), %\destination
    case \mnemonic -8(%rsi,%rdi,8), %\destination
.endm

.macro sizes word, long, quad
    .irp condition, a,ae,b,be,c,e,g,ge,l,le,o,p,s,z
        .irp mnemonic, cmov\condition, cmovn\condition
            sources \mnemonic, cx, \word
            sources \mnemonic, ecx, \long
            sources \mnemonic, rcx, \quad
        .endr
    .endr
.endm

#define REGISTERS rax,rbx,rcx,rdx,rsi,rdi,rbp,r8,r9,r10,r11,r12,r13,r14,r15

/* run(state, code): pops the state into the processor, calls the code, and stores it back. */
.text
run:
    .irp name, rbx,rbp,r12,r13,r14,r15,rdi,rsi
        push %\name
    .endr
    .irp slot, 15,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0
        pushq 8 * \slot(%rdi)
    .endr
    .irp name, REGISTERS
        pop %\name
    .endr
    popfq
    call *(%rsp)
    pushfq
    .irp name, r15,r14,r13,r12,r11,r10,r9,r8,rbp,rdi,rsi,rdx,rcx,rbx,rax
        push %\name
    .endr
    mov 8 * 17(%rsp), %rdi
    .irp slot, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
        popq 8 * \slot(%rdi)
    .endr
    .irp name, rsi,rdi,r15,r14,r13,r12,rbp,rbx
        pop %\name
    .endr
    ret

.data
.balign 8
.globl CASES
CASES:
.irp name, ax,bx,cx,dx,si,di,bp
    sizes \name, e\name, r\name
.endr
.irp name, r8,r9,r10,r11,r12,r13,r14,r15
    sizes \name\()w, \name\()d, \name
.endr
.quad 0, 0, 0

.section .note.GNU-stack, "", @progbits
