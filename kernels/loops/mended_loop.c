/* The loop of gather_loop.c, mended in three ways. */
#include "kernels/loops/loops.h"
#include "kernels/loops/vec.h"

void VEC_NAME(gather_broadcast)(const void *data, size_t begin, size_t end)
{
    const struct gather_data *gather = data;

    for (size_t block = begin; block < end; block++) {
        vec sum = vec_zero();
        for (size_t k = block * BLOCK; k < (block + 1) * BLOCK; k += VEC_LANES)
            sum += vec_broadcast(gather->table[gather->indices[k]]);
        gather->sums[block] += vec_sum(sum);
    }
}

void VEC_NAME(gather_load)(const void *data, size_t begin, size_t end)
{
    const struct gather_data *gather = data;

    for (size_t block = begin; block < end; block++) {
        vec sum = vec_zero();
        for (size_t k = block * BLOCK; k < (block + 1) * BLOCK; k += VEC_LANES)
            sum += vec_load(&gather->table[gather->indices[k]]);
        gather->sums[block] += vec_sum(sum);
    }
}

void VEC_NAME(gather_prefetch)(const void *data, size_t begin, size_t end)
{
    const struct gather_data *gather = data;
    const int32_t *indices = gather->indices;
    const double *table = gather->table;

    for (size_t block = begin; block < end; block++) {
        vec sum = vec_zero();
        for (size_t k = block * BLOCK; k < (block + 1) * BLOCK; k += VEC_LANES) {
#pragma GCC unroll 8
            for (size_t lane = 0; lane < VEC_LANES; lane++)
                __builtin_prefetch(&table[indices[k + PREFETCH_DISTANCE + lane]]);
            sum += vec_gather(table, vec_load_index(&indices[k]));
        }
        gather->sums[block] += vec_sum(sum);
    }
}
