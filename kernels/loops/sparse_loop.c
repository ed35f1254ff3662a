#include "kernels/loops/loops.h"
#include "kernels/loops/vec.h"

void VEC_NAME(sparse)(const void *data, size_t begin, size_t end)
{
    const struct sparse_data *sparse = data;
    const int32_t *indices = sparse->indices;
    const double *table = sparse->table;

    for (size_t block = begin; block < end; block++) {
        vec sum = vec_zero();
        size_t last = block * BLOCK + sparse->lengths[block];
        for (size_t k = block * BLOCK; k < last; k += VEC_LANES) {
            vec_index index = vec_load_index(&indices[k]);
            sum += vec_gather_used(table, index);
        }
        sparse->sums[block] += vec_sum(sum);
    }
}
