/* The table of `micprof gathers`: a row for each gather and scatter site. */
#pragma once

#include "host/base/table.h"
#include "host/profile/costs.h"
#include "host/profile/sources.h"

/* In address order, and then those of `card`: the image inside an offload executable, or NULL. */
struct table *gather_list_of_image(struct image *image, struct image *card, const char *path);

/* Those of every sampled image, dearest first. */
struct table *gather_list_of_profile(const struct profile *profile, struct sources *sources);

/* Only the rows of that table, for the `most` dearest of `sites`. */
void gather_list_of_top_sites(const struct profile *profile, const struct blame *blame,
                              const struct costs *sites, unsigned most, struct table *table);
