#include "kernels/loops/loops.h"
#include "kernels/loops/vec.h"

void VEC_NAME(scatter)(const void *data, size_t begin, size_t end)
{
    const struct scatter_data *scatter = data;
    const int32_t *indices = scatter->indices;
    const double *values = scatter->values;
    double *table = scatter->table;

    VEC_INDEPENDENT
    for (size_t k = begin * BLOCK; k < end * BLOCK; k += VEC_LANES) {
        vec_index index = vec_load_index(&indices[k]);
        vec value = vec_load(&values[k]);
        vec_scatter(table, index, value);
    }
}
