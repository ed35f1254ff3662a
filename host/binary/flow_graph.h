/* The basic blocks of a function, and the control-flow edges between them. */
#pragma once

#include "host/binary/listing.h"

/* Sets the blocks and neighbours of `code`, and the place in its block of each of the listing's
 * instructions. */
void flow_graph_build(struct listing *listing, struct code *code);
