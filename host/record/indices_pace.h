/* Decides how many vectors to read at each hot site, for a run of unknown length.
 *
 * A site is read quickly while it is new. Then its rate falls with its age, so that each doubling
 * of the run adds as many vectors again, down to a slow and steady rate. A budget of time caps all
 * sites together.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { PACE_PERIOD_US = 100000 }; /* the agent's time between rounds */
enum { PACE_SITE_LIMIT = 8, PACE_BURST_LIMIT = 4 /* for one site in one period */ };

/* Both start as zeroes. */
struct pace {
    double credit_ns;
    double spent_ns, vectors_read; /* of late, which gives the price of a vector */
};

struct site_pace {
    double heat; /* its samples in the period just ended; the caller sets it */
    double age_ns, owed;
    uint64_t granted;

    /* For the coming period */
    unsigned bursts, burst_size;
};

/* Takes up to PACE_SITE_LIMIT sites, and the length of the period just ended. Returns what it has
 * set aside for each vector. */
double pace_plan(struct pace *pace, struct site_pace *const *sites, unsigned count, double past_ns);

struct pace_result {
    unsigned asked, read;
    double price_ns; /* from pace_plan */
    double cost_ns;
    bool has_extras; /* the cost is not that of the vectors alone */
};

void pace_settle(struct pace *pace, struct site_pace *site, const struct pace_result *result);
