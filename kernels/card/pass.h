/* The loop that gets profiled. */
#pragma once

#include "kernels/card/knc_vector.h"

struct lanes {
    _Alignas(KNC_VECTOR_BYTES) uint32_t lane[KNC_LANES];
};

/* Sets each lane of `sums` to the sum of the table's elements that the same lane of the indices
 * names. Indices are below 2^31. */
void gather_pass(struct lanes *sums, const uint32_t *table, const struct lanes *indices,
                 const struct lanes *end);
