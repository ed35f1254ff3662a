/* The samples that a fit expects at each landing, as one list of products to add up.
 *
 * Drift has a value at each node after each step. Most of those are 0, or lead to no landing in the
 * steps that are left, or only repeat the instruction before. The list leaves all those out. */
#pragma once

#include "host/blame/graph.h"
#include "host/blame/skid.h"

/* The factors are 1, the skid's parts, the chances of the steps, and those of the stalls. */
enum { FACTOR_ONE, FIRST_SKID_FACTOR, FIRST_STEP_FACTOR = FIRST_SKID_FACTOR + SKID_PARTS };

/* factors[factor] * values[source] */
struct term {
    uint32_t source, factor;
};

/* The values are each node's rate, and then sums of terms. The last sums are what is expected at
 * the first nodes: the two that are no instructions, and the landings. A term's source precedes its
 * sum.
 */
struct circuit {
    struct term *terms;
    uint32_t *first_terms; /* for each sum, and one past the last */
    uint32_t sum_count;
};

/* For skids that have no weight outside these parts. */
struct circuit circuit_build(const struct graph *graph, const bool has_part[SKID_PARTS]);
void circuit_clear(struct circuit *circuit);
