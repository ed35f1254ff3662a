/* Moves a profile's samples from where they landed to the instructions that caused them. */
#pragma once

#include "host/blame/verdict.h"
#include "host/profile/profile.h"
#include "host/profile/spots.h"

enum blame_method {
    BLAME_NONE,    /* the addresses are exact, or the event is a code miss */
    BLAME_STEPPED, /* by a skid that is known or assumed */
    BLAME_FITTED,
};

struct share {
    uint32_t spot;
    double fraction;
};

/* The whole run decides the shares, so that every filter sees the same ones. */
struct blame {
    enum blame_method method;
    bool is_skid_fitted;
    bool has_causes; /* any sample was traced to one */
    struct spots spots;
    uint32_t *landings;    /* the spot of each of the profile's locations */
    GArray *shares;        /* struct share; those of one location add up to 1 */
    uint32_t *first_share; /* for each location, and one past the last */

    struct verdict *verdict; /* NULL for BLAME_NONE; its shares have moved to those above */
    uint32_t *doubted_spots; /* for each of its doubts */
    double events_per_sample;
};

/* The event that tells how often code ran: time, cycles or instructions. NULL if there are no
 * samples of any. */
const struct run_event *blame_heat_event(const struct profile *profile);

struct blame *blame_fit(const struct profile *profile);

/* The same in two steps. Between them, a caller may empty the spots that it has no use for. */
GArray *blame_locate(const struct profile *profile);
struct blame *blame_fit_located(const struct profile *profile, GArray *located);

/* Whether samples move by one instruction at most, so that only a function's neighbours matter to
 * its figures. */
bool blame_is_local(const struct profile *profile);

void blame_free(struct blame *blame);
DEFINE_AUTO(blame)

static inline const struct share *blame_share(const struct blame *blame, uint32_t number)
{
    return &g_array_index(blame->shares, struct share, number);
}
