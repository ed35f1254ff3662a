/* The full fit, with its doubts, for the landings that matter most. */
#pragma once

#include "host/blame/skid_search.h"

struct verdict *hot_fit(const struct graph *graph, const struct landing *landings, uint32_t count,
                        const struct skid_ranking *ranking);
