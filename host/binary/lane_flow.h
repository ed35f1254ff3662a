/* Follows registers back over a function's control flow, and through spills to the stack. */
#pragma once

#include "host/binary/code.h"
#include "host/binary/lanes.h"

struct lane_flow;

/* Borrows both. */
struct lane_flow *lane_flow_new(struct image *image, const struct code *code);
void lane_flow_free(struct lane_flow *flow);
DEFINE_AUTO(lane_flow)

/* What a register holds whenever a site is entered, by lanes of `size` bytes. */
struct lanes lane_flow_at_site(struct lane_flow *flow, uint32_t site, int reg, unsigned size);
