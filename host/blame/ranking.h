/* The landings in the order of their functions' samples. */
#pragma once

#include "host/blame/graph.h"

/* The indices of the landings, the hottest function's first. Free with g_free. */
uint32_t *ranking_of(const struct landing *landings, uint32_t count);

/* A struct point in each of their functions, in that order, for transfers_new. */
GArray *ranking_functions(const struct landing *landings, const uint32_t *ranking, uint32_t count);
