/* Whole numbers from estimates, and round ones for axes. */
#pragma once

#include <stdint.h>

/* The whole part of a figure that is not negative. A damaged input can give any figure, and C
 * leaves the cast of a huge one undefined, so that or a NAN gives 2^63. */
static inline uint64_t rounding_down(double figure)
{
    return figure < 0x1p63 ? (uint64_t)figure : 1ULL << 63;
}

/* The first of 1, 2, 5, 10, 20... that is no less than `least`, or else the last that fits. */
static inline uint64_t rounding_step(uint64_t least)
{
    uint64_t step = 1;
    for (int i = 0; step < least && step <= UINT64_MAX / 3; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

/* To a power of two; 0 stays 0. */
static inline uint64_t rounding_down_to_power(uint64_t number)
{
    return number ? 1ULL << (63 - __builtin_clzll(number)) : 0;
}

/* To a power of two, of a number from 1 to 2^63. */
static inline uint64_t rounding_up_to_power(uint64_t number)
{
    return rounding_down_to_power(2 * number - 1);
}
