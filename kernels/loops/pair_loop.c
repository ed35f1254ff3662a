#include "kernels/loops/loops.h"
#include "kernels/loops/vec.h"

/* A gather destroys its mask and merges into its destination. Fixing the registers of both gathers
 * first leaves nothing to do between them, fixing one's result with the other's operands
 * orders them, and fixing both results keeps later work out. Always inlined, so that `small_first`
 * is a constant. */
static inline __attribute__((always_inline)) double pair_block(const struct pair_data *pair,
                                                               size_t block, bool small_first)
{
    const double *large = pair->large, *small = pair->small;
    const int32_t *large_indices = pair->large_indices, *small_indices = pair->small_indices;
    vec sum = vec_zero();

    for (size_t k = block * BLOCK; k < (block + 1) * BLOCK; k += VEC_LANES) {
        vec_index large_index = vec_load_index(&large_indices[k]);
        vec_index small_index = vec_load_index(&small_indices[k]);
        vec_mask large_mask = vec_all(), small_mask = vec_all();
        vec missing = vec_zero(), cached = vec_zero();
        vec_fix(missing, large_index, large_mask);
        vec_fix(cached, small_index, small_mask);
        if (small_first) {
            cached = vec_gather_into(cached, small_mask, small, small_index);
            vec_fix(cached, large_index, large_mask);
            missing = vec_gather_into(missing, large_mask, large, large_index);
        } else {
            missing = vec_gather_into(missing, large_mask, large, large_index);
            vec_fix(missing, small_index, small_mask);
            cached = vec_gather_into(cached, small_mask, small, small_index);
        }
        vec_fix_both(missing, cached);
        sum += missing * cached;
    }
    return vec_sum(sum);
}

void VEC_NAME(pair)(const void *data, size_t begin, size_t end)
{
    const struct pair_data *pair = data;

    for (size_t block = begin; block < end; block++)
        pair->sums[block] +=
            pair->small_first ? pair_block(pair, block, true) : pair_block(pair, block, false);
}
