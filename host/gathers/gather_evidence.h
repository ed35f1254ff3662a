/* All that is known of each gather and scatter site: its code, its cost and its lanes. */
#pragma once

#include "host/binary/gather_loops.h"
#include "host/binary/gathers.h"
#include "host/gathers/lane_figures.h"
#include "host/profile/costs.h"

struct gather_evidence {
    struct image *image;
    const char *path;
    struct gather_site site;
    struct gather_loop loop;
    unsigned lanes, element_size;
    struct lane_figures figures;

    /* From a profile only */
    struct cost cost;  /* its spot is set for every site */
    double loop_reach; /* that of its loop's sites together, each array counted once */
    double imbalance;  /* see site_balance.h */
};

static inline bool gather_evidence_has_run(const struct gather_evidence *evidence)
{
    return evidence->cost.attributed || evidence->figures.vectors;
}

/* Appends an image's sites, as struct gather_evidence in address order. */
void gather_evidence_add_image(GArray *all, struct image *image, const char *path);

/* The sites of every image that was sampled or traced, dearest first. `sites` are by site. */
GArray *gather_evidence_of_profile(const struct profile *profile, const struct blame *blame,
                                   const struct costs *sites);

/* Only the `most` dearest of those, and no more work than they need. */
GArray *gather_evidence_of_top_sites(const struct profile *profile, const struct blame *blame,
                                     const struct costs *sites, unsigned most);
