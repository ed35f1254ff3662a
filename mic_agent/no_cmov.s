# KNC has no CMOVcc and no compiler flag removes it, so the assembler reads this file first and
# turns each one into a branch around a move. Neither touches the flags.

# A 32-bit CMOV clears the upper half of its destination even when it moves nothing.
.macro clear_upper_half_of_last operand, later:vararg
    .ifnb \later
        clear_upper_half_of_last \later
    .else
        .irp name, eax,ebx,ecx,edx,esi,edi,ebp,r8d,r9d,r10d,r11d,r12d,r13d,r14d,r15d
            .ifc \operand,%\name
                movl \operand, \operand
            .endif
        .endr
    .endif
.endm

.macro move_unless condition, operands:vararg
    j\condition .Lnot_moved\@
    mov \operands
.Lnot_moved\@:
    clear_upper_half_of_last \operands
.endm

.irp condition, a,ae,b,be,c,e,g,ge,l,le,o,p,s,z
    .macro cmov\condition operands:vararg
        move_unless n\condition, \operands
    .endm
    .macro cmovn\condition operands:vararg
        move_unless \condition, \operands
    .endm
.endr
