/* Rows for threads, CPUs, cores or ranks. Blame moves no sample between those. */
#pragma once

#include "host/profile/loads.h"
#include "host/views/promotions.h"

/* With `promotions`, each core gets its ceiling. */
void load_view_fill(const struct profile *profile, enum unit unit,
                    const struct promotions *promotions, struct table *table);
