#include "host/profile/costs.h"

#include <math.h>

#include "host/base/sorting.h"
#include "host/profile/grouping.h"
#include "host/profile/intervals.h"

/* Whole events for each share. Rounding the running sum keeps the location's total. An offset that
 * differs from one address to the next keeps small shares from always being rounded away. */
static void attribute(const struct blame *blame, uint32_t location, uint64_t offset,
                      uint64_t events, const uint32_t *group_of, struct cost *costs)
{
    const double golden_ratio = 0.6180339887498949;
    double place = (double)offset * golden_ratio;
    long double running = 0.01 + 0.98 * (place - (double)(uint64_t)place);
    uint64_t given = 0;
    for (uint32_t i = blame->first_share[location], end = blame->first_share[location + 1]; i < end;
         i++) {
        const struct share *share = blame_share(blame, i);
        running += (long double)share->fraction * events;
        uint64_t sum = i + 1 < end && running < events ? (uint64_t)running : events;
        costs[group_of[share->spot]].attributed += sum - given;
        given = sum;
    }
}

static void add_up(const struct profile *profile, const struct blame *blame,
                   const uint32_t *group_of, struct cost *costs)
{
    for (uint32_t location = 0; location < profile->locations.count; location++) {
        const struct location_tally *tally = numbering_value(&profile->locations, location);
        tally_add(&costs[group_of[blame->landings[location]]].raw, tally->kept);
        attribute(blame, location, location_offset(profile->locations.keys[location]),
                  tally->kept.events, group_of, costs);
    }
}

/* The groups that become rows, dearest first and then by place. A suspect that the samples could
 * not clear stays in view, even with nothing to its name. */
static GArray *choose_rows(const GArray *groups)
{
    const struct cost *costs = (const struct cost *)groups->data;
    g_autofree bool *is_twin = g_new0(bool, groups->len + 1);
    for (guint group = 0; group < groups->len; group++)
        if (costs[group].twin != NUMBERING_NONE)
            is_twin[group] = is_twin[costs[group].twin] = true;

    GArray *chosen = g_array_new(false, false, sizeof(struct keyed));
    struct keyed *order = (struct keyed *)g_array_set_size(chosen, groups->len)->data;
    guint count = 0;
    for (guint group = 0; group < groups->len; group++)
        if (costs[group].raw.samples || costs[group].attributed || is_twin[group] ||
            costs[group].is_suspect)
            order[count++] = (struct keyed){~costs[group].raw.events, group};
    sort_keyed(order, count);
    for (guint row = 0; row < count; row++)
        order[row].key = ~costs[order[row].index].attributed;
    sort_keyed(order, count);
    return g_array_set_size(chosen, count);
}

struct costs *costs_group(const struct profile *profile, const struct blame *blame,
                          enum grouping grouping)
{
    struct costs *costs = g_new(struct costs, 1);
    costs->row_of = g_new(uint32_t, blame->spots.all.count + 1);
    GArray *groups = costs->rows =
        grouping_apply(&blame->spots, grouping, profile->event->cause, costs->row_of);
    add_up(profile, blame, costs->row_of, (struct cost *)groups->data);
    intervals_set(profile, blame, groups, costs->row_of);

    g_autoptr(GArray) chosen = choose_rows(groups);
    g_autofree uint32_t *row_of_group = g_new(uint32_t, groups->len + 1);
    for (guint group = 0; group < groups->len; group++)
        row_of_group[group] = NUMBERING_NONE;
    for (guint row = 0; row < chosen->len; row++)
        row_of_group[g_array_index(chosen, struct keyed, row).index] = row;
    for (uint32_t spot = 0; spot < blame->spots.all.count; spot++)
        costs->row_of[spot] = row_of_group[costs->row_of[spot]];

    sort_arrange(groups, (const struct keyed *)chosen->data, chosen->len);
    for (guint row = 0; row < chosen->len; row++) {
        struct cost *cost = &g_array_index(costs->rows, struct cost, row);
        if (cost->twin != NUMBERING_NONE)
            cost->twin = row_of_group[cost->twin];
    }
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
