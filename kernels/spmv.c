/* Sparse matrix-vector product. */
#include "kernels/kernel.h"
#include "kernels/loops/loops.h"

#include <float.h>
#include <math.h>
#include <omp.h>

static bool set_up(struct workload *workload, const struct options *options,
                   struct failure *failure)
{
    struct arena *arena = &workload->arena;
    struct spmv_data spmv;

    if (options->matrix ? !csr_read(&spmv.matrix, options->matrix, arena, failure)
                        : !csr_generate(&spmv.matrix, options, arena, failure))
        return false;
    spmv.x = arena_allocate(arena, spmv.matrix.columns, sizeof(double));
    spmv.y = workload_allocate_results(workload, spmv.matrix.rows);
    if (!workload_keep_data(workload, &spmv, sizeof spmv, failure))
        return false;

    pattern_fill_table(spmv.x, spmv.matrix.columns);
    workload->items = spmv.matrix.rows;
    workload->work_before = options->mend == MEND_REBALANCE ? spmv.matrix.row_start : NULL;
    workload->operations = spmv.matrix.entries;
    return true;
}

static int offload(const struct workload *workload, size_t passes, int threads)
{
    const struct spmv_data *spmv = workload->data;
    size_t rows = spmv->matrix.rows;
    size_t *row_start = spmv->matrix.row_start;
    int32_t *column = spmv->matrix.column;
    double *value = spmv->matrix.value, *x = spmv->x, *y = spmv->y;
    int granted = 0;

    /* clang-format off */
#pragma omp target map(tofrom: y[0:rows], granted) map(to: row_start[0:rows + 1]) \
    map(to: column[0:row_start[rows]], value[0:row_start[rows]], x[0:spmv->matrix.columns])
    /* clang-format on */
#pragma omp parallel num_threads(threads ? threads : omp_get_max_threads()) reduction(+ : granted)
    {
        granted++;
        for (size_t pass = 0; pass < passes; pass++) {
#pragma omp for schedule(static)
            for (size_t row = 0; row < rows; row++) {
                double sum = 0;
                for (size_t k = row_start[row]; k < row_start[row + 1]; k++)
                    sum += value[k] * x[column[k]];
                y[row] += sum;
            }
        }
    }
    return granted;
}

static struct expectation expect(const void *data, size_t row)
{
    const struct csr *matrix = &((const struct spmv_data *)data)->matrix;
    size_t begin = matrix->row_start[row], end = matrix->row_start[row + 1];
    double sum = 0, magnitude = 0;

    for (size_t k = begin; k < end; k++) {
        double term = matrix->value[k] * pattern_table_value(matrix->column[k]);
        sum += term;
        magnitude += fabs(term);
    }
    return (struct expectation){sum, (double)(end - begin) * DBL_EPSILON * magnitude + DBL_MIN};
}

const struct kernel spmv_kernel = {
    .name = "spmv",
    .summary = "Sparse matrix-vector product, generated or from a file",
    .unit = "entries",
    .options = OPTION_BIT(FOOTPRINT) | OPTION_BIT(SEED) | OPTION_BIT(ROW_ENTRIES) |
               OPTION_BIT(IMBALANCE) | OPTION_BIT(MATRIX) | OPTION_BIT(OFFLOAD),
    .mends = MEND_BIT(REBALANCE),
    .default_size = 128 << 10,
    .default_footprint = 128 << 20,
    .default_operations = 4e8,
    .accumulates = true,
    .set_up = set_up,
    .loops = FORM_LOOPS(spmv),
    .offload = offload,
    .expect = expect,
};
