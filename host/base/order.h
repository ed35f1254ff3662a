#pragma once

/* -1, 0 or 1, for sorting. Chain tie-breakers with `?:`. */
#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

static inline int order_doubles(const void *left, const void *right)
{
    return ORDER(*(const double *)left, *(const double *)right);
}
