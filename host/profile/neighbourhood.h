/* The code that decides the figures of a few functions, where blame_is_local. A large program's
 * other functions then need not be decoded. */
#pragma once

#include "host/profile/spots.h"

/* Empties each struct located_spot that cannot change the figures of the `wanted` functions: a
 * table from each struct function to its image. */
void neighbourhood_keep(GArray *located, GHashTable *wanted);
