/* How far sampled figures can be trusted. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct interval {
    double low, high;
};

/* Wilson's 95% interval for a share that was seen in so many samples. */
struct interval statistics_share_interval(double share, uint64_t samples);

/* The sample counts of some threads. */
struct counts {
    unsigned number;
    double sum, sum_of_squares, largest;
};

/* Whether equal threads would differ this much less than once in a hundred runs. Periodic samples
 * vary less than the Poisson counts that this assumes, so it errs on the side of "no". */
bool statistics_differ(struct counts counts);
