#pragma once

/* -1, 0 or 1, for sorting. Chain tie-breakers with `?:`. */
#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))
