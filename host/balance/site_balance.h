/* Which sites make the threads uneven. */
#pragma once

#include "host/profile/costs.h"

/* For each row of `sites`: what the busiest thread has of its function, which for OpenMP is its
 * region, over the team's mean. NAN unless the team is imbalanced, and the function has a fair part
 * in that. Free with g_free. */
double *site_balance_find(const struct profile *profile, const struct blame *blame,
                          const struct costs *sites);
