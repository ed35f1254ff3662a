/* Which sites make the threads uneven. */
#pragma once

#include "host/analysis/costs.h"

/* For each row of `sites`: what the busiest thread has of it, over the mean of its team. NAN unless
 * the team is imbalanced, and the row has a fair part in that. Free with g_free. */
double *site_balance_find(const struct profile *profile, const struct blame *blame,
                          const struct costs *sites);
