#include <immintrin.h>

#include "tests/model/product.h"

/* A gather and a plain load compete for the blame. */
double product_row(const int *columns, const double *x, const long *weights)
{
    __m256d sum = _mm256_setzero_pd();
    long weight = 0;
    for (int k = 0; k < ROW_ENTRIES; k += 4) {
        sum += _mm256_i32gather_pd(x, _mm_loadu_si128((const __m128i *)&columns[k]), sizeof *x);
        weight += weights[columns[k]];
    }
    return sum[0] + sum[1] + sum[2] + sum[3] + (double)weight;
}
