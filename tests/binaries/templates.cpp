// Tests find lines by the @ marks.
#include <algorithm>
#include <functional>
#include <immintrin.h>

namespace mesh
{
// The lambda's body is the user's, with system code both around it and inside it.
__m256d through_lambda(const double *table, __m128i index)
{
    auto load = [table](__m128i at) {
        return _mm256_i32gather_pd(table, at, 8); // @lambda
    };
    return std::invoke(load, index);
}

// Its only load is two system headers deep.
int through_wrappers(const int *values)
{
    return std::invoke(std::negate<>(), *values); // @wrappers
}

template <typename T> __attribute__((noinline)) void relax(T *values, int count)
{
#pragma omp parallel for // @region
    for (int i = 0; i < count; i++)
        values[i] /= 3;
}
} // namespace mesh

int main(int argc, char **argv)
{
    float narrow[8] = {};
    double wide[8] = {};
    mesh::relax(narrow, argc);
    mesh::relax(wide, argc);
    std::sort(argv, argv + argc);
    return narrow[0] < wide[0];
}
