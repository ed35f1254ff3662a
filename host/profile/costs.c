#include "host/profile/costs.h"

#include <math.h>
#include <stdlib.h>

#include "host/base/order.h"
#include "host/profile/intervals.h"

struct remainder {
    double fraction;
    uint32_t spot;
};

static int compare_remainders(const void *left, const void *right)
{
    const struct remainder *a = left, *b = right;
    return ORDER(b->fraction, a->fraction) ?: ORDER(a->spot, b->spot);
}

/* Whole events for each spot. What rounding down leaves goes to the largest remainders. */
static void attribute(const struct profile *profile, const struct blame *blame, struct cost *costs)
{
    uint32_t spot_count = blame->spots.all.count;
    g_autofree struct remainder *remainders = g_new0(struct remainder, spot_count + 1);
    uint64_t left = profile->total.events;
    for (uint32_t location = 0; location < profile->locations.count; location++) {
        const struct location_tally *tally = numbering_value(&profile->locations, location);
        tally_add(&costs[blame->landings[location]].raw, tally->kept);
        for (uint32_t i = blame->first_share[location]; i < blame->first_share[location + 1]; i++) {
            const struct share *share = blame_share(blame, i);
            long double events = (long double)share->fraction * tally->kept.events;
            uint64_t whole = events < left ? (uint64_t)events : left;
            costs[share->spot].attributed += whole;
            remainders[share->spot].fraction += (double)(events - whole);
            left -= whole;
        }
    }
    for (uint32_t spot = 0; spot < spot_count; spot++) {
        uint64_t whole = (uint64_t)fmin(remainders[spot].fraction, (double)MIN(left, UINT32_MAX));
        costs[spot].attributed += whole;
        left -= whole;
        remainders[spot] = (struct remainder){remainders[spot].fraction - (double)whole, spot};
    }
    qsort(remainders, spot_count, sizeof *remainders, compare_remainders);
    for (uint32_t i = 0; left; i++) {
        uint64_t step = i + 1 < spot_count ? 1 : left;
        costs[remainders[i].spot].attributed += step;
        left -= step;
    }
}

/* Reduces a spot to what its group's members have in common. */
static void generalise(struct cost *cost, enum grouping grouping, enum event_cause cause)
{
    if (grouping == GROUP_INSN)
        return;
    if (grouping == GROUP_SITE && cause == CAUSE_CODE) {
        cost->spot = spot_cache_line(&cost->spot);
        return;
    }
    cost->spot = spot_site(&cost->spot);
    if (grouping == GROUP_SITE)
        return;
    if (grouping == GROUP_LINE)
        cost->place = spot_place(&cost->spot);
    cost->spot = (struct spot){
        .file = cost->spot.file, .image = cost->spot.image, .function = cost->spot.function};
}

static int compare_files(const struct capture_image *a, const struct capture_image *b)
{
    if (a == b || !a || !b)
        return ORDER(!a, !b);
    return strcmp(a->path, b->path) ?: ORDER(a->first_alike, b->first_alike);
}

/* The pieces of one function, such as its cold part, have the same name and begin on one line. */
static int compare_functions(const struct spot *a, const struct spot *b)
{
    if (a->function == b->function || !a->function || !b->function)
        return ORDER(!a->function, !b->function);
    const char *name = spot_function_name(a);
    int order = g_strcmp0(name, spot_function_name(b));
    if (order || !name)
        return order ?: ORDER(a->function->start, b->function->start);
    struct source_place a_place = image_function_place(a->image, a->function);
    struct source_place b_place = image_function_place(b->image, b->function);
    return g_strcmp0(a_place.file, b_place.file) ?: ORDER(a_place.line, b_place.line);
}

static int compare_places(const struct cost *a, const struct cost *b)
{
    int order = compare_files(a->spot.file, b->spot.file);
    if (!a->spot.has_address && !b->spot.has_address)
        order = order ?: compare_functions(&a->spot, &b->spot);
    order = order ?: ORDER(b->spot.has_address, a->spot.has_address);
    order = order ?: ORDER(a->spot.address, b->spot.address);
    order = order ?: g_strcmp0(a->place.file, b->place.file);
    return order ?: ORDER(a->place.line, b->place.line);
}

/* Costs are large, so these two sort their numbers. */

static int compare_by_place(const void *left, const void *right, void *all)
{
    const struct cost *costs = all;
    return compare_places(&costs[*(const uint32_t *)left], &costs[*(const uint32_t *)right]);
}

/* They are numbered by their places. */
static int compare_by_cost(const void *left, const void *right, void *all)
{
    const struct cost *a = (const struct cost *)all + *(const uint32_t *)left,
                      *b = (const struct cost *)all + *(const uint32_t *)right;
    return ORDER(b->attributed, a->attributed) ?: ORDER(b->raw.events, a->raw.events) ?: ORDER(a, b);
}

/* Puts the cost numbered order[i] at place i, and leaves `order` spent. */
static void arrange(struct cost *costs, uint32_t *order, uint32_t count)
{
    for (uint32_t first = 0; first < count; first++) {
        struct cost displaced = costs[first];
        uint32_t at = first;
        for (uint32_t next; (next = order[at]) != first; at = next) {
            costs[at] = costs[next];
            order[at] = at;
        }
        costs[at] = displaced;
        order[at] = at;
    }
}

/* Adds up those with the same place, and notes each spot's group. */
static void merge(GArray *all, uint32_t *group_of)
{
    struct cost *costs = (struct cost *)all->data;
    g_autofree uint32_t *order = g_new(uint32_t, all->len + 1);
    for (uint32_t i = 0; i < all->len; i++)
        order[i] = i;
    qsort_r(order, all->len, sizeof *order, compare_by_place, costs);
    g_autofree uint32_t *spots = g_memdup2(order, (all->len + 1) * sizeof *order);
    arrange(costs, order, all->len);

    uint32_t count = 0;
    for (uint32_t i = 0; i < all->len; i++) {
        if (!i || compare_places(&costs[count - 1], &costs[i]) != 0) {
            costs[count++] = costs[i];
        } else {
            tally_add(&costs[count - 1].raw, costs[i].raw);
            costs[count - 1].attributed += costs[i].attributed;
        }
        group_of[spots[i]] = count - 1;
    }
    g_array_set_size(all, count);
}

/* Leaves the groups that become rows, dearest first, and returns each group's row. A suspect that
 * the samples could not clear stays in view, even with nothing to its name. */
static uint32_t *choose_rows(GArray *groups)
{
    g_autofree bool *is_twin = g_new0(bool, groups->len + 1);
    struct cost *costs = (struct cost *)groups->data;
    for (guint group = 0; group < groups->len; group++)
        if (costs[group].twin != NUMBERING_NONE)
            is_twin[group] = is_twin[costs[group].twin] = true;
    g_autofree uint32_t *order = g_new0(uint32_t, groups->len + 1);
    uint32_t count = 0, first_left_out = groups->len;
    for (guint group = 0; group < groups->len; group++) {
        bool is_row = costs[group].raw.samples || costs[group].attributed || is_twin[group] ||
                      costs[group].is_suspect;
        order[is_row ? count++ : --first_left_out] = group;
    }
    qsort_r(order, count, sizeof *order, compare_by_cost, costs);

    uint32_t *row_of = g_new0(uint32_t, groups->len + 1);
    for (uint32_t row = 0; row < groups->len; row++)
        row_of[order[row]] = row < count ? row : NUMBERING_NONE;
    arrange(costs, order, groups->len);
    for (uint32_t row = 0; row < count; row++)
        if (costs[row].twin != NUMBERING_NONE)
            costs[row].twin = row_of[costs[row].twin];
    g_array_set_size(groups, count);
    return row_of;
}

struct costs *costs_group(const struct profile *profile, const struct blame *blame,
                          enum grouping grouping)
{
    uint32_t count = blame->spots.all.count;
    struct costs *costs = g_new(struct costs, 1);
    costs->rows = g_array_set_size(g_array_new(false, true, sizeof(struct cost)), count);
    costs->row_of = g_new0(uint32_t, count + 1);
    struct cost *by_spot = (struct cost *)costs->rows->data;
    attribute(profile, blame, by_spot);
    for (uint32_t spot = 0; spot < count; spot++) {
        by_spot[spot].spot = *spots_get(&blame->spots, spot);
        generalise(&by_spot[spot], grouping, profile->event->cause);
    }
    merge(costs->rows, costs->row_of);
    intervals_set(profile, blame, costs->rows, costs->row_of);
    g_autofree uint32_t *row_of_group = choose_rows(costs->rows);
    for (uint32_t spot = 0; spot < count; spot++)
        costs->row_of[spot] = row_of_group[costs->row_of[spot]];
    return costs;
}

void costs_free(struct costs *costs)
{
    if (!costs)
        return;
    g_array_unref(costs->rows);
    g_free(costs->row_of);
    g_free(costs);
}
