#include "host/binary/stack_frame.h"

enum { STACK_POINTER = REGISTER_GPR + 4, FRAME_POINTER = REGISTER_GPR + 5 };

static uint64_t bases_of(const struct stack_frame *frame)
{
    return 1ULL << STACK_POINTER | (uint64_t)frame->has_frame_pointer << FRAME_POINTER;
}

struct stack_frame stack_frame_of(const struct image *image, const struct code *code)
{
    const uint64_t scalars = (1ULL << REGISTER_VECTOR) - 1;
    struct stack_frame frame = {.image = image};
    for (const struct insn *insn = code->insns; insn < code->insns + code->count; insn++) {
        uint64_t bases = bases_of(&frame), copies = insn_registers(insn)->writes & scalars & ~bases;
        bool pushes_or_pops = insn_registers(insn)->writes >> STACK_POINTER & 1;
        uint64_t as_values =
            insn->access ? insn_registers(insn)->reads & ~insn_registers(insn)->address_reads
                         : insn_registers(insn)->reads;
        if (insn_registers(insn)->reads == 1ULL << STACK_POINTER &&
            insn_registers(insn)->writes == 1ULL << FRAME_POINTER &&
            !insn_registers(insn)->address_reads)
            frame.has_frame_pointer = true;
        else if (as_values & bases && (copies || insn->access & ACCESS_WRITE) && !pushes_or_pops)
            frame.is_exposed = true;
    }
    return frame;
}

bool stack_frame_is_base(const struct stack_frame *frame, int reg)
{
    return reg != NO_REGISTER && bases_of(frame) >> reg & 1;
}

enum effect stack_frame_effect(const struct stack_frame *frame, const struct insn *insn, int base,
                               int64_t offset, unsigned size)
{
    if (insn->flow == FLOW_CALL)
        return frame->is_exposed || (base == STACK_POINTER && offset < 0) ? EFFECT_SPOILS
                                                                          : EFFECT_NONE;
    if (insn_registers(insn)->writes >> base & 1)
        return EFFECT_SPOILS;
    if (!(insn->access & ACCESS_WRITE))
        return EFFECT_NONE;
    if (!(insn_registers(insn)->address_reads & bases_of(frame)))
        return frame->is_exposed ? EFFECT_SPOILS : EFFECT_NONE;

    struct operand store = operation_of(frame->image, insn).target;
    int64_t start = (int64_t)store.number;
    if (store.kind != OPERAND_MEMORY || store.reg != base)
        return EFFECT_SPOILS;
    if (start == offset && store.size >= size)
        return EFFECT_DEFINES;
    return start + store.size <= offset || offset + size <= start ? EFFECT_NONE : EFFECT_SPOILS;
}
