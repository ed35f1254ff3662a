/* The answer that a report leads with: what gathers cost, and the top site. */
#pragma once

#include "host/base/table.h"
#include "host/profile/costs.h"

/* `sites` are grouped by site. */
void findings_of_sites(const struct profile *profile, const struct costs *sites,
                       struct table *table);

/* Which skid blame went by. */
void findings_of_skid(const struct blame *blame, struct table *table);

/* Says that the compiler emitted no gather, and which flags would change that. */
void findings_of_no_gathers(const struct image *image, const char *path, struct table *table);
