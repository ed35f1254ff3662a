/* A few sentences on one instruction: where its samples came from, and what it is blamed for. */
#pragma once

#include "host/analysis/blame.h"
#include "host/base/table.h"

/* The spot must be an instruction. */
void explanation_add(const struct profile *profile, const struct blame *blame,
                     const struct spot *spot, struct table *table);
