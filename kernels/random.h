/* Random numbers addressed by position, so that any number of threads generates the same data. */
#pragma once

#include <stdint.h>

/* Output number `position` of SplitMix64. */
static inline uint64_t random_at(uint64_t seed, uint64_t position)
{
    uint64_t bits = seed + (position + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* In [0, bound), for a bound up to 2^32. */
static inline uint32_t random_below(uint64_t seed, uint64_t position, uint64_t bound)
{
    return (uint32_t)(((random_at(seed, position) >> 32) * bound) >> 32);
}
