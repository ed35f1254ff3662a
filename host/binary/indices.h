/* What the code alone says of a gather's or scatter's lanes. */
#pragma once

#include "host/binary/lane_flow.h"
#include "mic_agent/shape/shape.h"

struct indices {
    /* Over every alignment of the base. It has no executions unless the index is a constant
     * vector, or one plus a broadcast; and it tells nothing of addresses or of their order. */
    struct shape shape;
    unsigned lanes, element_size;
    bool knows_mask; /* else the shape has every lane active */
};

/* `flow` is that of `code`. */
struct indices indices_of_site(const struct image *image, const struct code *code,
                               struct lane_flow *flow, uint32_t site);
