#include "host/blame/heat.h"

void heat_init(struct heat *heat)
{
    numbering_init(&heat->samples, sizeof(double));
    numbering_init(&heat->blocks, sizeof(double));
}

void heat_clear(struct heat *heat)
{
    numbering_clear(&heat->samples);
    numbering_clear(&heat->blocks);
}

void heat_add(struct heat *heat, struct point point, double samples)
{
    *(double *)numbering_at(&heat->samples, (uintptr_t)point_insn(point)) += samples;
}

static bool starts_block(const struct code *code, uint32_t index)
{
    struct index_list before = code_predecessors(code, index);
    return before.count != 1 || before.indices[0] + 1 != index ||
           code_successors(code, index - 1).count != 1;
}

double heat_at(struct heat *heat, struct point point)
{
    const double unseen_samples = 0.1;
    const struct code *code = point.code;
    if (numbering_find(&heat->blocks, (uintptr_t)point_insn(point)) == NUMBERING_NONE) {
        uint32_t first = point.index, end = point.index + 1;
        while (!starts_block(code, first))
            first--;
        while (end < code->count && !starts_block(code, end))
            end++;

        /* What landed on the first instruction was spent in the block before. */
        double samples = unseen_samples;
        for (uint32_t index = first + (end - first > 1); index < end; index++) {
            uint32_t number = numbering_find(&heat->samples, (uintptr_t)&code->insns[index]);
            if (number != NUMBERING_NONE)
                samples += *(double *)numbering_value(&heat->samples, number);
        }
        for (uint32_t index = first; index < end; index++)
            *(double *)numbering_at(&heat->blocks, (uintptr_t)&code->insns[index]) =
                samples / (end - first);
    }
    return *(double *)numbering_at(&heat->blocks, (uintptr_t)point_insn(point));
}
