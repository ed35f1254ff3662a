/* A quick fit for the long tail of a large program: rates only, with the skid given and the
 * branches as guessed. It has no doubts. */
#pragma once

#include "host/blame/verdict.h"

struct verdict *cold_fit(const struct graph *graph, const struct landing *landings, uint32_t count,
                         const struct skid *skid);
