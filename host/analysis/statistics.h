/* How far sampled figures can be trusted. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct interval {
    double low, high;
};

/* Wilson's 95% interval for a share that was seen in so many samples. */
struct interval statistics_share_interval(double share, uint64_t samples);

/* Whether the largest of `count` equal Poisson counts would stand this far above their mean less
 * than once in a hundred runs. */
bool statistics_is_outlier(double largest, double mean, unsigned count);
