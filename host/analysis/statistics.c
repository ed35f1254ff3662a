#include "host/analysis/statistics.h"

#include <math.h>

struct interval statistics_share_interval(double share, uint64_t samples)
{
    const double z = 1.96;
    double spread = z * z / (double)samples;
    double middle = (share + spread / 2) / (1 + spread);
    double half = sqrt(spread * share * (1 - share) + spread * spread / 4) / (1 + spread);
    return (struct interval){fmin(fmax(middle - half, 0), share),
                             fmax(fmin(middle + half, 1), share)};
}

bool statistics_is_outlier(double largest, double mean, unsigned count)
{
    const double false_alarm_rate = 0.01;

    /* Chernoff's bound on the Poisson tail, which holds for small counts too. */
    double log_chance = largest - mean - largest * log(largest / mean);
    return largest > mean && log_chance < log(false_alarm_rate / count);
}
