/* What counted misses cost, by a machine's calibration. */
#pragma once

#include "host/base/table.h"
#include "host/calibration/calibration.h"

/* An event that a PMU counted. */
struct counted {
    const char *event;
    double count;
};

/* Warns if calibrate found a fault in the event. False if its figures cannot be trusted. */
bool pricing_warn_of(const struct calibration *calibration, const char *event, struct table *table);

/* Adds the cost of each kind of miss as a range, and warns of a profile that cannot be used and of
 * events that it doubts. `thread_ns` is the time for which the counted threads ran, all together.
 * With a NULL calibration, the facts are null. */
void pricing_describe(const struct calibration *calibration, const struct counted *events,
                      size_t count, double thread_ns, struct table *table);
