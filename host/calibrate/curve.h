/* The latency of a read against the footprint, and where it steps up. */
#pragma once

#include "host/calibration/calibration.h"

struct curve_point {
    uint64_t bytes;
    struct timing timing;
};

/* The lower quartile of repeated measurements, and how far another run may be from it. Sorts them.
 */
struct timing curve_summarise(double *ns, size_t count);

/* The latency is half-way up between these two footprints. */
struct curve_step {
    uint64_t below_bytes, above_bytes;
};

/* Looks at the figures alone. Points go by rising size. Returns an array of struct curve_step. */
GArray *curve_steps(const struct curve_point *points, size_t count);

/* The nearest step, by ratio, that lies above `floor_bytes`; or NULL. */
const struct curve_step *curve_step_near(const GArray *steps, uint64_t bytes, uint64_t floor_bytes);

/* Whether it is as near as a cache that is not strictly LRU, and holds other things, allows. */
bool curve_step_fits(const struct curve_step *step, uint64_t cache_bytes);
