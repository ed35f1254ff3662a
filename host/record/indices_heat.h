/* Follows which gathers and scatters are hot, and on which threads, while the samples stream in. */
#pragma once

#include "host/capture/assembler.h"
#include "host/record/indices_finder.h"
#include "host/record/indices_pace.h"
#include "mic_agent/shape/shape.h"

/* Where a thread was seen at a site. */
struct sighting {
    uint64_t address;
    int32_t pid, tid, cpu;
};

struct hot_site {
    struct found_site found;
    struct site_pace pace;
    double samples; /* in the whole run */

    /* Drawn from the last period's samples, so a thread is read as much as it is there. */
    struct sighting sightings[PACE_BURST_LIMIT];

    /* The reader's own */
    double weighed_samples, paged_samples;
    uint64_t vectors, unwritten_vectors;
    uint64_t data_address;
    int32_t data_pid;
    enum shape_backing backing;
    unsigned failures[WIRE_OUTCOME_COUNT];
    struct wire_burst failure; /* of the commonest kind: tracers also get in each other's way */
};

struct heat;

/* Borrows both. */
struct heat *heat_new(struct finder *finder, GRand *random);
void heat_free(struct heat *heat);

void heat_sample(struct heat *heat, const struct raw_sample *sample, uint64_t location);

/* Ends a period, and gives its hottest sites. Returns their number. */
unsigned heat_close_period(struct heat *heat, struct hot_site *hottest[PACE_SITE_LIMIT]);

/* Whether a site has enough of all samples so far to be missed. */
bool heat_matters(const struct heat *heat, const struct hot_site *site);

/* All the struct hot_site so far, which last as long as `heat`. */
const GPtrArray *heat_sites(const struct heat *heat);
