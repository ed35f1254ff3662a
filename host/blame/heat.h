/* How often code runs, judged from samples of time, cycles or instructions. */
#pragma once

#include "host/base/numbering.h"
#include "host/blame/transfers.h"

struct heat {
    struct numbering blocks; /* double: samples, by basic block */
};

void heat_init(struct heat *heat);
void heat_clear(struct heat *heat);
void heat_add(struct heat *heat, struct point point, double samples);

/* Samples for each instruction of the basic block around a point. Never quite 0. */
double heat_at(const struct heat *heat, struct point point);
