#include "host/profile/statistics.h"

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

/* Chernoff's bound on the Poisson tail, which holds for small counts too. */
static bool has_outlier(struct counts counts, double mean, double false_alarm_rate)
{
    double log_chance = counts.largest - mean - counts.largest * log(counts.largest / mean);
    return log_chance < log(false_alarm_rate / counts.number);
}

/* Chernoff's bound on the chi-squared tail, which needs a few samples in each count. */
static bool is_spread_out(struct counts counts, double mean, double false_alarm_rate)
{
    const double least_mean = 5;
    double freedom = counts.number - 1;
    double excess = (counts.sum_of_squares / mean - counts.sum) / freedom;
    return mean >= least_mean && excess > 1 &&
           freedom / 2 * (1 - excess + log(excess)) < log(false_alarm_rate);
}

bool statistics_differ(struct counts counts)
{
    const double false_alarm_rate_of_each = 0.005;
    double mean = counts.sum / counts.number;
    return counts.number > 1 && (has_outlier(counts, mean, false_alarm_rate_of_each) ||
                                 is_spread_out(counts, mean, false_alarm_rate_of_each));
}
