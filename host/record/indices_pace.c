#include "host/record/indices_pace.h"

#include <glib.h>
#include <math.h>

#include "mic_agent/wire.h"

/* The time that all threads together may lose, as a share of the run: at a barrier, each waits out
 * the stops of all the others. */
static const double budget = 0.016;
static const double savings_ns = 500e6; /* unused budget keeps for this long */

/* Vectors a second. Between the two, a site that has been hot for t seconds gets `decline` / t. */
static const double first_rate = 400, last_rate = 16, decline = 300;

static const double first_price_ns = 50e3, price_memory = 0.9;

/* Short bursts spread better, and long ones cost less for each vector. */
enum { SMALL_BURST = 8, USUAL_BURST = 16, SITE_LIMIT = PACE_BURST_LIMIT * WIRE_BURST_LIMIT };

static void accrue(struct site_pace *site, double past_ns)
{
    site->age_ns += past_ns;
    double rate = CLAMP(decline / (site->age_ns / 1e9), last_rate, first_rate);
    site->owed = MIN(site->owed + rate * past_ns / 1e9, SITE_LIMIT);
}

/* When the budget is short, hotter sites get more, but far from all. */
static int neediest(struct site_pace *const *sites, unsigned count)
{
    int best = -1;
    double least = INFINITY;
    for (unsigned i = 0; i < count; i++) {
        double served = (double)(sites[i]->granted + SMALL_BURST) / sqrt(sites[i]->heat);
        if (sites[i]->owed >= SMALL_BURST && served < least) {
            least = served;
            best = (int)i;
        }
    }
    return best;
}

double pace_plan(struct pace *pace, struct site_pace *const *sites, unsigned count, double past_ns)
{
    pace->credit_ns = MIN(pace->credit_ns + budget * past_ns, budget * savings_ns);
    double price_ns =
        (pace->spent_ns + first_price_ns * SMALL_BURST) / (pace->vectors_read + SMALL_BURST);
    for (unsigned i = 0; i < count; i++)
        accrue(sites[i], past_ns);

    unsigned grants[PACE_SITE_LIMIT] = {0};
    double coming_ns = budget * PACE_PERIOD_US * 1e3;
    for (int i; pace->credit_ns + coming_ns > 0 && (i = neediest(sites, count)) >= 0;) {
        unsigned grant = sites[i]->owed >= USUAL_BURST ? USUAL_BURST : SMALL_BURST;
        grants[i] += grant;
        sites[i]->granted += grant;
        sites[i]->owed -= grant;
        pace->credit_ns -= grant * price_ns;
    }
    for (unsigned i = 0; i < count; i++) {
        sites[i]->bursts = CLAMP(grants[i] / USUAL_BURST, grants[i] > 0, PACE_BURST_LIMIT);
        sites[i]->burst_size = grants[i] / MAX(sites[i]->bursts, 1);
    }
    return price_ns;
}

void pace_settle(struct pace *pace, struct site_pace *site, const struct pace_result *result)
{
    pace->credit_ns += result->asked * result->price_ns - result->cost_ns;
    if (result->read && !result->has_extras) {
        pace->spent_ns = pace->spent_ns * price_memory + result->cost_ns;
        pace->vectors_read = pace->vectors_read * price_memory + result->read;
    }
    site->owed += result->asked - result->read;
    site->granted -= result->asked - result->read;
}
