#pragma once

#include <immintrin.h>

static inline __attribute__((always_inline)) __m256d pick(const double *table, __m128i index)
{
    return _mm256_i32gather_pd(table, index, 8); /* @header */
}
