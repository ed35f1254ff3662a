#include "host/record/indices_lanes.h"

#include <sys/reg.h>

struct wire_operand lanes_registers(const struct vector_operand *operand)
{
    static const int8_t bases[] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
                                   R8,  R9,  R10, R11, R12, R13, R14, R15};
    static const int8_t segments[] = {
        [SEGMENT_FLAT] = WIRE_NONE, [SEGMENT_FS] = FS_BASE, [SEGMENT_GS] = GS_BASE};
    return (struct wire_operand){.base =
                                     operand->base == NO_BASE ? WIRE_NONE : bases[operand->base],
                                 .segment = segments[operand->segment],
                                 .index = operand->index,
                                 .mask = operand->mask,
                                 .has_opmask = operand->has_opmask};
}

static int64_t signed_lane(const uint8_t *bytes, size_t lane, size_t size)
{
    int32_t narrow = 0;
    int64_t wide = 0;
    memcpy(size == sizeof wide ? (void *)&wide : &narrow, bytes + lane * size, size);
    return size == sizeof wide ? wide : narrow;
}

struct shape_execution lanes_execution(const struct vector_operand *operand,
                                       const struct wire_vector *vector)
{
    struct shape_execution execution = {.lanes = operand->lanes,
                                        .element_size = operand->element_size};
    for (unsigned lane = 0; lane < operand->lanes; lane++) {
        uint64_t index = signed_lane(vector->index, lane, operand->index_size);
        uint64_t offset = vector->base + index * operand->scale + operand->displacement;
        execution.addresses[lane] =
            vector->segment + (operand->address_bits == 32 ? (uint32_t)offset : offset);
        bool is_active = operand->has_opmask
                             ? vector->mask[lane / 8] >> lane % 8 & 1
                             : signed_lane(vector->mask, lane, operand->element_size) < 0;
        execution.mask |= (uint32_t)is_active << lane;
    }
    return execution;
}
