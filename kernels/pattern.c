#include "kernels/pattern.h"

#include "kernels/random.h"

enum { CLUSTER = 16 }; /* doubles in two cache lines */

const char *const pattern_names[] = {
    [PATTERN_UNIFORM] = "uniform", [PATTERN_CONTIGUOUS] = "contiguous",
    [PATTERN_STRIDED] = "strided", [PATTERN_CLUSTERED] = "clustered",
    [PATTERN_RANDOM] = "random",   NULL,
};

static int32_t clustered_index(uint64_t seed, size_t position, size_t elements)
{
    size_t width = elements < CLUSTER ? elements : CLUSTER;
    size_t cluster = random_below(~seed, position / PATTERN_GROUP, elements / width);
    return (int32_t)(cluster * width + random_below(seed, position, width));
}

int32_t pattern_index(const struct pattern *pattern, size_t position, size_t elements)
{
    switch (pattern->kind) {
    case PATTERN_UNIFORM:
        return (int32_t)random_below(pattern->seed, position / PATTERN_GROUP, elements);
    case PATTERN_CONTIGUOUS:
        return (int32_t)(position % elements);
    case PATTERN_STRIDED:
        return (int32_t)(position * pattern->stride % elements);
    case PATTERN_CLUSTERED:
        return clustered_index(pattern->seed, position, elements);
    case PATTERN_RANDOM:
        break;
    }
    return (int32_t)random_below(pattern->seed, position, elements);
}

void pattern_fill_indices(const struct pattern *pattern, int32_t *indices, size_t count,
                          size_t elements)
{
#pragma omp parallel for
    for (size_t k = 0; k < count; k++)
        indices[k] = pattern_index(pattern, k, elements);
}

void pattern_fill_table(double *table, size_t elements)
{
#pragma omp parallel for
    for (size_t k = 0; k < elements; k++)
        table[k] = pattern_table_value(k);
}
