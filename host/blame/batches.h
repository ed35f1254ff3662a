/* Traces many landings in batches, each through a graph of its own that stays in a cache. */
#pragma once

#include "host/blame/verdict.h"

/* Calls `trace` with the graph of each batch, on several threads, and joins the verdicts. The
 * landings of a function must be next to each other. */
struct verdict *batches_trace(const struct transfers *transfers, const struct landing *landings,
                              uint32_t count, const struct graph_plan *plan,
                              struct verdict *(*trace)(const struct graph *, const void *context),
                              const void *context);
