#include "kernels/card/pass.h"

enum { ZMM_VALUES, ZMM_INDICES, ZMM_SUMS };
enum { K_UNREAD = 1 };

void gather_pass(struct lanes *sums, const uint32_t *table, const struct lanes *indices,
                 const struct lanes *end)
{
    KNC_ZERO(ZMM_SUMS);
    for (; indices < end; indices++) {
        KNC_LOAD(ZMM_INDICES, indices);
        KNC_FILL_MASK(K_UNREAD);
        KNC_GATHER(ZMM_VALUES, table, ZMM_INDICES, K_UNREAD);
        KNC_ADD(ZMM_SUMS, ZMM_SUMS, ZMM_VALUES);
    }
    KNC_STORE(sums, ZMM_SUMS);
}
