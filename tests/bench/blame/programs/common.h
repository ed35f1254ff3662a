/* Seeded random numbers and allocation for the benchmark's programs. */
#ifndef TESTS_BENCH_BLAME_COMMON_H
#define TESTS_BENCH_BLAME_COMMON_H

#include <err.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define NEW(type, count) ((type *)zeroed(count, sizeof(type)))

static inline void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        err(1, "cannot allocate %zu items", count);
    return memory;
}

static inline uint32_t random_bits(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state >> 32;
}

static inline int random_below(int limit)
{
    return (int)((uint64_t)random_bits() * limit >> 32);
}

static inline double random_unit(void)
{
    return random_bits() * 0x1p-32;
}

/* A neighbour in a mesh of `count` points, numbered with the given half bandwidth. */
static inline int random_near(int point, int reach, int count)
{
    return (point + count - reach + random_below(2 * reach + 1)) % count;
}

static inline double *random_vector(size_t count)
{
    double *vector = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        vector[i] = random_unit();
    return vector;
}

static inline double sum_of(const double *vector, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += vector[i];
    return sum;
}

#endif
