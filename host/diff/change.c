#include "host/diff/change.h"

#include <math.h>

/* The assumed deviation counts for as much as this many further runs. */
enum { ASSUMED_FREEDOM = 4 };

double change_quantile(double chance, unsigned freedom)
{
    double low = 0, high = 10;
    while (high - low > 1e-3) {
        double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) > chance ? &low : &high) = middle;
    }
    if (!freedom)
        return high;

    /* An approximation, which the unit test holds against the exact distribution. */
    double n = freedom;
    return sqrt(n * expm1(high * high * (n - 1.5) / ((n - 1) * (n - 1))));
}

static double squares_about_mean(const struct readings *readings)
{
    return fmax(readings->sum_of_squares - readings->sum * readings_mean(readings), 0);
}

double change_scatter(const struct readings *before, const struct readings *after)
{
    unsigned freedom = before->runs + after->runs - 2;
    return freedom ? (squares_about_mean(before) + squares_about_mean(after)) / freedom : 0;
}

double change_margin(const struct readings *before, const struct readings *after, double deviation,
                     double chance)
{
    unsigned freedom = before->runs + after->runs - 2;
    double sampling =
        (before->sampling_variance / before->runs + after->sampling_variance / after->runs) / 2;
    double assumed = sampling + deviation * deviation;
    double variance = (ASSUMED_FREEDOM * assumed + freedom * change_scatter(before, after)) /
                      (ASSUMED_FREEDOM + freedom);
    return change_quantile(chance, freedom ? ASSUMED_FREEDOM + freedom : 0) *
           sqrt(fmax(variance, sampling) * (1.0 / before->runs + 1.0 / after->runs));
}
