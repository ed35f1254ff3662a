/* Rows for threads, CPUs or cores. Blame moves no sample between those. */
#pragma once

#include "host/analysis/loads.h"
#include "host/base/table.h"

void load_view_fill(const struct profile *profile, enum unit unit, struct table *table);
