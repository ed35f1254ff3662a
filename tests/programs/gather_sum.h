/* One AVX2 gather in a loop, for programs that are to be traced. */
#pragma once

#include <immintrin.h>

enum { GATHER_LANES = 8 };

/* Adds up table[indices[i]]. `count` is a multiple of GATHER_LANES. */
__attribute__((target("avx2"), noinline)) static unsigned gather_sum(const int *table,
                                                                     const int *indices, long count)
{
    __asm__ volatile("" ::: "memory"); /* or repeated calls would be merged */
    __m256i sums = _mm256_setzero_si256();
    for (long i = 0; i < count; i += GATHER_LANES) {
        __m256i index = _mm256_loadu_si256((const __m256i *)(indices + i));
        sums = _mm256_add_epi32(sums, _mm256_i32gather_epi32(table, index, sizeof *table));
    }
    unsigned lanes[GATHER_LANES], sum = 0;
    _mm256_storeu_si256((__m256i *)lanes, sums);
    for (int lane = 0; lane < GATHER_LANES; lane++)
        sum += lanes[lane];
    return sum;
}
