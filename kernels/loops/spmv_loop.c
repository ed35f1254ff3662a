#include "kernels/loops/loops.h"
#include "kernels/loops/vec.h"

void VEC_NAME(spmv)(const void *data, size_t begin, size_t end)
{
    const struct spmv_data *spmv = data;
    const size_t *row_start = spmv->matrix.row_start;
    const int32_t *columns = spmv->matrix.column;
    const double *values = spmv->matrix.value, *x = spmv->x;

    for (size_t row = begin; row < end; row++) {
        size_t row_end = row_start[row + 1];
        vec sum = vec_zero();
        for (size_t k = row_start[row]; k < row_end; k += VEC_LANES) {
            vec_mask live = vec_first(row_end - k);
            vec_index column = vec_load_index_if(live, &columns[k]);
            vec x_at_column = vec_gather_if(live, x, column);
            sum += vec_load_if(live, &values[k]) * x_at_column;
        }
        spmv->y[row] += vec_sum(sum);
    }
}
