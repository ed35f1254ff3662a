#include "host/calibrate/curve.h"

#include <math.h>
#include <stdlib.h>

#include "host/base/order.h"

/* A processor's clock drifts by this much between runs, which the rounds of one cannot show. */
static const double LEAST_SPREAD = 0.05;

/* A step is a run of points that each rise by the first, and together by the second. */
static const double RISE = 1.12, STEP_HEIGHT = 1.6;

static const double FIT = 1.5;

struct timing curve_summarise(double *ns, size_t count)
{
    if (!count)
        return (struct timing){0};
    qsort(ns, count, sizeof *ns, order_doubles);
    double low = ns[count / 4];
    return (struct timing){low, fmax(ns[count - 1] - ns[0], LEAST_SPREAD * low)};
}

GArray *curve_steps(const struct curve_point *points, size_t count)
{
    GArray *steps = g_array_new(false, false, sizeof(struct curve_step));
    for (size_t foot = 0, top; foot + 1 < count; foot = MAX(top, foot + 1)) {
        for (top = foot;
             top + 1 < count && points[top + 1].timing.ns > RISE * points[top].timing.ns;)
            top++;
        if (points[top].timing.ns <= STEP_HEIGHT * points[foot].timing.ns)
            continue;
        double half_way = sqrt(points[foot].timing.ns * points[top].timing.ns);
        size_t above = foot + 1;
        while (points[above].timing.ns < half_way)
            above++;
        g_array_append_val(steps,
                           ((struct curve_step){points[above - 1].bytes, points[above].bytes}));
    }
    return steps;
}

/* 1 for a size within the step. */
static double ratio_to(const struct curve_step *step, uint64_t bytes)
{
    return fmax(1, fmax((double)step->below_bytes / (double)bytes,
                        (double)bytes / (double)step->above_bytes));
}

const struct curve_step *curve_step_near(const GArray *steps, uint64_t bytes, uint64_t floor_bytes)
{
    const struct curve_step *nearest = NULL;
    for (guint i = 0; i < steps->len; i++) {
        const struct curve_step *step = &g_array_index(steps, struct curve_step, i);
        if (step->below_bytes >= floor_bytes &&
            (!nearest || ratio_to(step, bytes) < ratio_to(nearest, bytes)))
            nearest = step;
    }
    return nearest;
}

bool curve_step_fits(const struct curve_step *step, uint64_t cache_bytes)
{
    return ratio_to(step, cache_bytes) <= FIT;
}
