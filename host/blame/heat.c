#include "host/blame/heat.h"

void heat_init(struct heat *heat)
{
    numbering_init(&heat->blocks, sizeof(double));
}

void heat_clear(struct heat *heat)
{
    numbering_clear(&heat->blocks);
}

void heat_add(struct heat *heat, struct point point, double samples)
{
    /* What landed on the first instruction was spent in the block before. */
    if (!point_insn(point)->starts_block || point_insn(point)->ends_block)
        *(double *)numbering_at(&heat->blocks, (uintptr_t)code_block(point.code, point.index)) +=
            samples;
}

double heat_at(const struct heat *heat, struct point point)
{
    const double unseen_samples = 0.1;
    const struct basic_block *block = code_block(point.code, point.index);
    uint32_t number = numbering_find(&heat->blocks, (uintptr_t)block);
    double samples =
        number == NUMBERING_NONE ? 0 : *(double *)numbering_value(&heat->blocks, number);
    return (samples + unseen_samples) / (block[1].first - block->first);
}
