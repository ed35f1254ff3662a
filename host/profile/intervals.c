#include "host/profile/intervals.h"

#include <math.h>

#include "host/profile/statistics.h"

/* Student's t for 95% and as many draws. */
static const double spreads_in_interval = 2.04;

/* Two costs cannot be told apart if half the larger could be the other's, and that matters. */
static const double least_twin_share = 0.01, least_part_of_twin = 0.05;
static const double least_suspect_share = 0.002;

/* A row's events under each draw, then under each rival skid, less its estimate. */
struct deviations {
    uint32_t row;
    double values[DRAWS + RIVALS];
};

static struct interval sampling_interval(const struct profile *profile, double events)
{
    double total = (double)profile->total.events;
    if (profile->event->period == 1 || !profile->total.events)
        return (struct interval){events, events};
    struct interval share = statistics_share_interval(events / total, profile->total.samples);
    return (struct interval){share.low * total, share.high * total};
}

static void gather_deviations(const struct blame *blame, const uint32_t *row_of,
                              struct numbering *rows)
{
    const GArray *doubts = blame->verdict->doubts;
    for (guint i = 0; i < doubts->len; i++) {
        const struct doubt *doubt = &g_array_index(doubts, struct doubt, i);
        uint32_t row = row_of[blame->doubted_spots[i]];
        struct deviations *deviations = numbering_at(rows, row);
        deviations->row = row;
        for (int k = 0; k < DRAWS + RIVALS; k++)
            deviations->values[k] +=
                (doubt->samples[k] - doubt->samples[DRAWS]) * blame->events_per_sample;
    }
}

/* Returns how far the rival skids are apart. */
static double widen(struct cost *cost, const struct deviations *deviations, double total)
{
    double squares = 0, least = 0, most = 0;
    for (int k = 0; k < DRAWS; k++)
        squares += deviations->values[k] * deviations->values[k];
    for (int k = DRAWS; k < DRAWS + RIVALS; k++) {
        least = fmin(least, deviations->values[k]);
        most = fmax(most, deviations->values[k]);
    }
    double margin = spreads_in_interval * sqrt(squares / DRAWS), events = (double)cost->attributed;
    cost->low = fmax(fmin(cost->low, events + least - margin), 0);
    cost->high = fmin(fmax(cost->high, events + most + margin), total);
    return most - least;
}

/* The row that gains most where this one loses. */
static uint32_t find_twin(const struct numbering *rows, const struct deviations *own)
{
    uint32_t twin = NUMBERING_NONE;
    double strongest = 0;
    for (int k = 0; k < DRAWS + RIVALS; k++)
        strongest -= own->values[k] * own->values[k] * least_part_of_twin;
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct deviations *other = numbering_value(rows, i);
        double together = 0;
        for (int k = 0; k < DRAWS + RIVALS; k++)
            together += own->values[k] * other->values[k];
        if (together < strongest) {
            strongest = together;
            twin = other->row;
        }
    }
    return twin;
}

static void mark_twins(struct cost *costs, guint count)
{
    for (guint row = 0; row < count; row++) {
        struct cost *twin = costs[row].twin != NUMBERING_NONE ? &costs[costs[row].twin] : NULL;
        if (twin && !twin->is_ambiguous && twin->high - twin->low > twin->high / 4) {
            twin->is_ambiguous = true;
            twin->twin = row;
        }
    }
}

void intervals_set(const struct profile *profile, const struct blame *blame, GArray *costs,
                   const uint32_t *row_of)
{
    double total = (double)profile->total.events;
    for (guint row = 0; row < costs->len; row++) {
        struct cost *cost = &g_array_index(costs, struct cost, row);
        struct interval sampled = sampling_interval(profile, (double)cost->attributed);
        cost->low = sampled.low;
        cost->high = cost->attributed || blame->method != BLAME_FITTED ? sampled.high : 0;
        cost->twin = NUMBERING_NONE;
    }
    if (!blame->verdict)
        return;

    struct numbering rows;
    numbering_init(&rows, sizeof(struct deviations));
    gather_deviations(blame, row_of, &rows);
    for (uint32_t i = 0; i < rows.count; i++) {
        const struct deviations *deviations = numbering_value(&rows, i);
        struct cost *cost = &g_array_index(costs, struct cost, deviations->row);
        struct interval sampled = sampling_interval(profile, (double)cost->attributed);
        double sampling_width = sampled.high - sampled.low;
        double rivals_apart = widen(cost, deviations, total);
        double width = cost->high - cost->low;
        cost->is_suspect = cost->high > 2 * sampling_width + least_suspect_share * total;
        cost->is_ambiguous = width > cost->high / 2 && width > least_twin_share * total &&
                             (width > 3 * sampling_width || rivals_apart > cost->high / 2);
        if (cost->is_ambiguous)
            cost->twin = find_twin(&rows, deviations);
    }
    mark_twins((struct cost *)costs->data, costs->len);
    numbering_clear(&rows);
}
