/* Whether a cost changed by more than equal runs would differ. docs/diff.md gives the reasons. */
#pragma once

#include <stdbool.h>

/* One cost in the runs of one side. Zero it, set `runs`, and add each run in which it appears. */
struct readings {
    unsigned runs;
    double sum, sum_of_squares;
    double sampling_variance; /* summed over the runs */
};

static inline void readings_add(struct readings *readings, double value, double sampling_variance)
{
    readings->sum += value;
    readings->sum_of_squares += value * value;
    readings->sampling_variance += sampling_variance;
}

static inline double readings_mean(const struct readings *readings)
{
    return readings->sum / readings->runs;
}

/* The variance between the runs of each side, pooled; 0 with one run each. */
double change_scatter(const struct readings *before, const struct readings *after);

/* The difference of the means that equal runs exceed with this `chance`. `deviation` is how far one
 * run is assumed to stray, apart from sampling; repeated runs outweigh that assumption. */
double change_margin(const struct readings *before, const struct readings *after, double deviation,
                     double chance);

/* The value that |t| exceeds with this chance, for Student's t with 4 or more degrees of freedom,
 * or with 0 for the normal distribution. */
double change_quantile(double chance, unsigned freedom);
