#include "kernels/loops/loops.h"
#include "kernels/loops/vec.h"

void VEC_NAME(gather)(const void *data, size_t begin, size_t end)
{
    const struct gather_data *gather = data;
    const int32_t *indices = gather->indices;
    const double *table = gather->table;

    for (size_t block = begin; block < end; block++) {
        vec sum = vec_zero();
        for (size_t k = block * BLOCK; k < (block + 1) * BLOCK; k += VEC_LANES) {
            vec_index index = vec_load_index(&indices[k]);
            sum += vec_gather(table, index);
        }
        gather->sums[block] += vec_sum(sum);
    }
}
