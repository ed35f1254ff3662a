/* Tests find lines by the @ marks. */
#include <stdio.h>

#include "include/pick.h"

__m256d direct(const double *table, __m128i index);
__m256d through_header(const double *table, __m128i index);
void scale_(double *values, int count);

__m256d direct(const double *table, __m128i index) /* @direct_begins */
{
    return _mm256_i32gather_pd(table, index, 4); /* @intrinsic */
}

__m256d through_header(const double *table, __m128i index)
{
    return pick(table + 1, index);
}

__attribute__((noinline)) void scale_(double *values, int count)
{
#pragma omp parallel for /* @first_region */
    for (int i = 0; i < count; i++)
        values[i] *= 2;
#pragma omp parallel for /* @second_region */
    for (int i = 0; i < count; i++)
        values[i] += i;
}

int main(int argc, char **argv)
{
    double values[64] = {argc};
    scale_(values, 64);
    return puts(argv[values[0] < 0]) < 0;
}
