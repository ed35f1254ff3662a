#include "host/binary/indices.h"

#include "host/binary/vector_operand.h"

static bool find_mask(struct lane_flow *flow, uint32_t site, const struct vector_operand *operand,
                      uint32_t *mask)
{
    unsigned size = operand->has_opmask ? LANES_WORD_SIZE : operand->element_size;
    int reg = (operand->has_opmask ? REGISTER_MASK : REGISTER_VECTOR) + operand->mask;
    struct lanes value = lane_flow_at_site(flow, site, reg, size);
    uint32_t bits = 0;
    for (unsigned lane = 0; lane < (operand->has_opmask ? 1 : operand->lanes); lane++) {
        if (!value.is_exact || !lanes_knows(&value, size, lane))
            return false;
        bits |= (uint32_t)(lanes_get(&value, size, lane) < 0) << lane;
    }
    *mask &= operand->has_opmask ? value.words[0] : bits;
    return true;
}

/* The base is not known, so it takes each place in a line, spread over a page. */
static void add_alignments(struct shape *shape, const struct shape_execution *offsets)
{
    const uint64_t middle = 1ULL << 46;
    struct shape_trail trail = {0};
    struct shape_execution execution = *offsets;
    for (unsigned line = 0; line < SHAPE_PAGE_SIZE / SHAPE_LINE_SIZE; line++) {
        uint64_t base =
            middle + line * SHAPE_LINE_SIZE + line * offsets->element_size % SHAPE_LINE_SIZE;
        for (unsigned lane = 0; lane < offsets->lanes; lane++)
            execution.addresses[lane] = base + offsets->addresses[lane];
        if (line == 0) /* so that a stride between two lanes has come before */
            shape_add(&(struct shape){0}, &trail, &execution);
        shape_add(shape, &trail, &execution);
    }
}

struct indices indices_of_site(const struct image *image, const struct code *code,
                               struct lane_flow *flow, uint32_t site)
{
    struct vector_operand operand;
    if (!vector_operand_of(image, &code->insns[site], &operand))
        return (struct indices){0};
    struct indices indices = {.lanes = operand.lanes, .element_size = operand.element_size};
    struct shape_execution offsets = {.mask = (1U << operand.lanes) - 1,
                                      .lanes = operand.lanes,
                                      .element_size = operand.element_size};
    struct lanes index =
        lane_flow_at_site(flow, site, REGISTER_VECTOR + operand.index, operand.index_size);
    indices.knows_mask = find_mask(flow, site, &operand, &offsets.mask);
    if (__builtin_popcount(offsets.mask) < 2)
        return indices;
    unsigned first = __builtin_ctz(offsets.mask);
    for (unsigned lane = first; lane < operand.lanes; lane++) {
        if (offsets.mask >> lane & 1 && !lanes_knows(&index, operand.index_size, lane))
            return indices;
        offsets.addresses[lane] =
            (uint64_t)lanes_distance(&index, operand.index_size, lane, first) * operand.scale;
    }
    add_alignments(&indices.shape, &offsets);

    /* Any part of an even pattern is that pattern, but an uneven one may owe it to idle lanes. */
    if (!indices.knows_mask && shape_main_pattern(&indices.shape) > SHAPE_STRIDED)
        indices.shape = (struct shape){0};
    return indices;
}
