#pragma once

#include <stdint.h>

/* -1, 0 or 1, for sorting. Chain tie-breakers with `?:`. */
#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

static inline int order_doubles(const void *left, const void *right)
{
    return ORDER(*(const double *)left, *(const double *)right);
}

static inline int order_uint64s(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}
