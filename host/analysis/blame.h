/* Moves samples from where they landed to the instructions that caused them. */
#pragma once

#include "host/analysis/profile.h"
#include "host/analysis/spots.h"

struct share {
    uint32_t spot;
    double fraction;
};

/* The whole run decides the shares, so that every filter sees the same ones. */
struct blame {
    struct spots spots;
    uint32_t *landings;    /* the spot of each of the profile's locations */
    GArray *shares;        /* struct share; those of one location add up to 1 */
    uint32_t *first_share; /* for each location, and one past the last */
};

struct blame *blame_fit(const struct profile *profile);
void blame_free(struct blame *blame);
DEFINE_AUTO(blame)
