/* The threads whose work can be compared: those of the busiest process that lived alongside its
 * busiest thread, sampled or not. */
#pragma once

#include "host/profile/loads.h"

struct team {
    GArray *members;   /* struct load, with the serial work left out of `working` */
    GArray *unsampled; /* struct load, for those with no samples; helpers too */
    struct load busiest;
    unsigned idle;    /* members with next to no work */
    unsigned helpers; /* threads that only slept, and are too few to be part of the team */
    unsigned passing; /* threads that did not live alongside */
    struct tally all, serial, waiting; /* of the whole process */
};

struct team *team_find(const struct profile *profile);
void team_free(struct team *team);
DEFINE_AUTO(team)

/* The profile's sampled threads and the team's unsampled ones, as loads_by would order them. */
GArray *team_with_all_threads(const struct team *team, const struct profile *profile);
