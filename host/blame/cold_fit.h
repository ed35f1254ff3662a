/* A quick fit for the long tail of a large program: rates only, with the skid given and the
 * branches as guessed. It has no doubts. */
#pragma once

#include "host/blame/verdict.h"

struct verdict *cold_fit(const struct transfers *transfers, const struct landing *landings,
                         uint32_t count, const struct graph_plan *plan, const struct skid *skid);
