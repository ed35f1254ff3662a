/* Plain loads, which run on any x86-64 and also on a card whose kernel takes x86-64 files. */
#include "kernels/card/pass.h"

void gather_pass(struct lanes *sums, const uint32_t *table, const struct lanes *indices,
                 const struct lanes *end)
{
    *sums = (struct lanes){0};
    for (; indices < end; indices++)
        for (int i = 0; i < KNC_LANES; i++)
            sums->lane[i] += table[indices->lane[i]];
}
