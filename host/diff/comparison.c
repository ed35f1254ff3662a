#include "host/diff/comparison.h"

#include <math.h>

#include "host/base/order.h"
#include "host/profile/waiting.h"
#include "host/warnings/gaps.h"

/* How often equal runs may be called different: in their totals, and at any of their sites. */
static const double total_chance = 0.02, sites_chance = 0.02;

/* The standard deviation of a run's total, as a fraction of it. */
static const double usual_noise = 0.04, steady_noise = 0.01;

/* Spinning takes up whatever the slowest thread leaves, so it varies this many times as much. */
static const double waiting_factor = 6;

/* Even exact counts differ by a few, with the addresses that a process happens to get. */
static const double exact_jitter = 2;

/* A site's change of less than this part of the total is of no use to anyone. */
static const double least_impact = 0.005;

static double noise_of(const struct run_event *event)
{
    bool is_steady = event->source == SOURCE_MODEL ||
                     (event->source == SOURCE_SOFTWARE && strstr(event->name, "faults"));
    return is_steady ? steady_noise : usual_noise;
}

/* Periodic samples fix the total, but for the period that each thread leaves unfinished on each
 * CPU. Only their split among the sites is random. */
static double sampling_variance(const struct profile *profile, double events)
{
    if (profile->event->period == 1)
        return fmin(events, exact_jitter * exact_jitter);
    double total = (double)MAX(profile->total.events, 1);
    double weight = profile->total.samples ? total / (double)profile->total.samples
                                           : (double)profile->event->period;
    double share = events / total, unfinished = 1 + profile->seats.count / 12.0;
    return weight * events * (1 - share) + weight * weight * unfinished * (events ? share : 1);
}

/* One run's sites at one position. */
struct sum {
    double events, waiting;
    double blame_variance;
};

static bool is_dearer(const struct cost *a, const struct cost *b)
{
    /* Stalls spill over from a memory access to the arithmetic beside it. */
    bool a_is_access = a->spot.kind < SITE_OTHER, b_is_access = b->spot.kind < SITE_OTHER;
    if (!b->attributed || !a->attributed)
        return a->attributed;
    return a_is_access != b_is_access ? a_is_access : a->attributed > b->attributed;
}

static void add_reading(struct compared *row, enum side side, const struct profile *profile,
                        struct sum sum)
{
    readings_add(&row->readings[side], sum.events,
                 fmax(sampling_variance(profile, sum.events), sum.blame_variance));
    row->waiting += sum.waiting / row->readings[side].runs / SIDE_COUNT;
}

static void add_run(struct comparison *comparison, const struct profile *profile,
                    const struct site_list *list, bool is_fitted)
{
    struct compared *rows = (struct compared *)comparison->rows->data;
    g_autofree struct sum *sums = g_new0(struct sum, comparison->rows->len + 1);
    struct sum total = {(double)profile->total.events};
    for (guint i = 0; i < list->sites->rows->len; i++) {
        const struct cost *cost = costs_row(list->sites, i);
        struct sum *sum = &sums[list->positions[i]];
        double waiting = waiting_is_likely(cost->spot.file) ? (double)cost->attributed : 0;
        sum->events += (double)cost->attributed;
        sum->waiting += waiting;
        total.waiting += waiting;
        sum->blame_variance += is_fitted ? pow((cost->high - cost->low) / 4, 2) : 0;
        if (is_dearer(cost, &rows[list->positions[i]].dearest[list->side]))
            rows[list->positions[i]].dearest[list->side] = *cost;
    }
    for (guint row = 0; row < comparison->rows->len; row++)
        add_reading(&rows[row], list->side, profile, sums[row]);
    add_reading(&comparison->total, list->side, profile, total);
}

static double level_of(const struct compared *row)
{
    return (compared_mean(row, BEFORE) + compared_mean(row, AFTER)) / 2;
}

/* `lost` is the largest share of its samples that any run lost. */
static void set_margin(struct compared *row, double noise, double chance, double lost)
{
    double deviation = noise * hypot(level_of(row) - row->waiting, waiting_factor * row->waiting);
    row->margin = change_margin(&row->readings[BEFORE], &row->readings[AFTER], deviation, chance) +
                  lost * fmax(compared_mean(row, BEFORE), compared_mean(row, AFTER));
}

/* Small sites stray further, for their size. The time of a memory access also follows what else
 * uses the machine's caches, and one of them can take most of a slow run's excess. */
static double noise_at(const struct compared *row, double noise, double share, bool is_time)
{
    enum side side = row->dearest[BEFORE].attributed ? BEFORE : AFTER;
    return noise /
           pow(share, is_time && row->dearest[side].spot.kind < SITE_OTHER ? 2.0 / 3 : 0.25);
}

/* The sites split the chance of a false alarm by their shares, so any number of small ones take
 * nothing from the power to judge a large one. */
static void set_margins(struct comparison *comparison, double lost, bool is_time)
{
    double total = level_of(&comparison->total);
    set_margin(&comparison->total, comparison->noise, total_chance, lost);
    for (guint i = 0; i < comparison->rows->len; i++) {
        struct compared *row = &g_array_index(comparison->rows, struct compared, i);
        double share = level_of(row) / total;
        set_margin(row, noise_at(row, comparison->noise, share, is_time), sites_chance * share,
                   lost);
        row->margin = fmax(row->margin, least_impact * total);
    }
}

bool compared_has_changed(const struct compared *row)
{
    return fabs(compared_difference(row)) > row->margin;
}

static int compare_rows(const void *left, const void *right)
{
    const struct compared *a = left, *b = right;
    int order = ORDER(compared_has_changed(b), compared_has_changed(a));
    if (!order && compared_has_changed(a))
        order = ORDER(fabs(compared_difference(b)), fabs(compared_difference(a)));
    return order ?: ORDER(level_of(b), level_of(a));
}

/* Blame lists a suspect even with nothing to its name. */
static void drop_empty_rows(GArray *rows)
{
    for (guint i = rows->len; i--;)
        if (level_of(&g_array_index(rows, struct compared, i)) == 0)
            g_array_remove_index_fast(rows, i);
}

static void add_runs(struct comparison *comparison, const GPtrArray *const profiles[SIDE_COUNT])
{
    unsigned before = profiles[BEFORE]->len, count = before + profiles[AFTER]->len;
    g_autofree struct site_list *lists = g_new(struct site_list, count);
    g_autofree bool *is_fitted = g_new(bool, count);
    g_autoptr(GPtrArray) runs = g_ptr_array_copy((GPtrArray *)profiles[BEFORE], NULL, NULL);
    g_ptr_array_extend(runs, (GPtrArray *)profiles[AFTER], NULL, NULL);
    for (unsigned i = 0; i < count; i++) {
        AUTO(blame) *blame = blame_fit(runs->pdata[i]);
        is_fitted[i] = blame->method == BLAME_FITTED;
        lists[i] = (struct site_list){i < before ? BEFORE : AFTER,
                                      costs_group(runs->pdata[i], blame, GROUP_SITE)};
    }

    g_autoptr(GArray) positions = site_match(lists, count, comparison->strings);
    struct compared blank = {.readings = {{before}, {count - before}}};
    comparison->total = blank;
    for (guint i = 0; i < positions->len; i++) {
        blank.position = g_array_index(positions, struct position, i);
        g_array_append_val(comparison->rows, blank);
    }
    for (unsigned i = 0; i < count; i++) {
        add_run(comparison, runs->pdata[i], &lists[i], is_fitted[i]);
        costs_free((struct costs *)lists[i].sites);
        g_free(lists[i].positions);
    }
}

struct comparison *comparison_make(const GPtrArray *const profiles[SIDE_COUNT], double noise)
{
    const struct profile *first = profiles[BEFORE]->pdata[0];
    struct comparison *comparison = g_new(struct comparison, 1);
    *comparison = (struct comparison){.rows = g_array_new(false, false, sizeof(struct compared)),
                                      .noise = noise < 0 ? noise_of(first->event) : noise,
                                      .can_tell = true,
                                      .strings = g_string_chunk_new(1 << 12)};
    double most_lost = 0;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        for (guint i = 0; i < profiles[side]->len; i++) {
            const struct profile *profile = profiles[side]->pdata[i];
            const struct capture_event *event = &profile->capture->events[profile->event_index];
            double lost = (double)gaps_loss(profile).samples;
            most_lost = fmax(most_lost, lost / fmax(lost + (double)event->samples, 1));
            comparison->can_tell &=
                capture_is_complete(profile->capture) &&
                profile_running_share(profile->capture, profile->event_index) > 0;
        }
    }
    add_runs(comparison, profiles);
    drop_empty_rows(comparison->rows);
    set_margins(comparison, most_lost, first->event->source == SOURCE_TIMER);
    g_array_sort(comparison->rows, compare_rows);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    if (!comparison)
        return;
    g_array_unref(comparison->rows);
    g_string_chunk_free(comparison->strings);
    g_free(comparison);
}
