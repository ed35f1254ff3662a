#include "host/analysis/costs.h"

#include <math.h>
#include <stdlib.h>

#include "host/analysis/intervals.h"
#include "host/base/order.h"

struct entry {
    struct cost cost;
    uint32_t number; /* of the spot, and later of the group */
};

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
static void attribute(const struct profile *profile, const struct blame *blame,
                      struct entry *entries)
{
    uint32_t spot_count = blame->spots.all.count;
    g_autofree struct remainder *remainders = g_new0(struct remainder, spot_count + 1);
    uint64_t left = profile->total.events;
    for (uint32_t location = 0; location < profile->locations.count; location++) {
        const struct location_tally *tally = numbering_value(&profile->locations, location);
        tally_add(&entries[blame->landings[location]].cost.raw, tally->kept);
        for (uint32_t i = blame->first_share[location]; i < blame->first_share[location + 1]; i++) {
            const struct share *share = blame_share(blame, i);
            long double events = (long double)share->fraction * tally->kept.events;
            uint64_t whole = events < left ? (uint64_t)events : left;
            entries[share->spot].cost.attributed += whole;
            remainders[share->spot].fraction += (double)(events - whole);
            left -= whole;
        }
    }
    for (uint32_t spot = 0; spot < spot_count; spot++) {
        uint64_t whole = (uint64_t)fmin(remainders[spot].fraction, (double)MIN(left, UINT32_MAX));
        entries[spot].cost.attributed += whole;
        left -= whole;
        remainders[spot] = (struct remainder){remainders[spot].fraction - (double)whole, spot};
    }
    qsort(remainders, spot_count, sizeof *remainders, compare_remainders);
    for (uint32_t i = 0; left; i++) {
        uint64_t step = i + 1 < spot_count ? 1 : left;
        entries[remainders[i].spot].cost.attributed += step;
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

static int compare_places(const void *left, const void *right)
{
    const struct cost *a = left, *b = right;
    int order = compare_files(a->spot.file, b->spot.file);
    if (!a->spot.has_address && !b->spot.has_address)
        order = order ?: compare_functions(&a->spot, &b->spot);
    order = order ?: ORDER(b->spot.has_address, a->spot.has_address);
    order = order ?: ORDER(a->spot.address, b->spot.address);
    order = order ?: g_strcmp0(a->place.file, b->place.file);
    return order ?: ORDER(a->place.line, b->place.line);
}

static int compare_costs(const void *left, const void *right)
{
    const struct cost *a = left, *b = right;
    return ORDER(b->attributed, a->attributed)
               ?: ORDER(b->raw.events, a->raw.events) ?: compare_places(a, b);
}

/* Adds up neighbours with the same place, and notes each spot's group. */
static GArray *merge(const struct entry *entries, uint32_t count, uint32_t *group_of)
{
    GArray *groups = g_array_new(false, false, sizeof(struct cost));
    for (uint32_t i = 0; i < count; i++) {
        if (!i || compare_places(&entries[i - 1], &entries[i]) != 0) {
            g_array_append_val(groups, entries[i].cost);
        } else {
            struct cost *group = &g_array_index(groups, struct cost, groups->len - 1);
            tally_add(&group->raw, entries[i].cost.raw);
            group->attributed += entries[i].cost.attributed;
        }
        group_of[entries[i].number] = groups->len - 1;
    }
    return groups;
}

/* A suspect that the samples could not clear stays in view, even with nothing to its name. */
static uint32_t choose_rows(const GArray *groups, struct entry *rows)
{
    g_autofree bool *is_twin = g_new0(bool, groups->len + 1);
    const struct cost *costs = (const struct cost *)groups->data;
    for (guint group = 0; group < groups->len; group++)
        if (costs[group].twin != NUMBERING_NONE)
            is_twin[group] = is_twin[costs[group].twin] = true;
    uint32_t count = 0;
    for (guint group = 0; group < groups->len; group++)
        if (costs[group].raw.samples || costs[group].attributed || is_twin[group] ||
            costs[group].is_suspect)
            rows[count++] = (struct entry){costs[group], group};
    qsort(rows, count, sizeof *rows, compare_costs);
    return count;
}

struct costs *costs_group(const struct profile *profile, const struct blame *blame,
                          enum grouping grouping)
{
    uint32_t count = blame->spots.all.count;
    g_autofree struct entry *entries = g_new0(struct entry, count + 1);
    attribute(profile, blame, entries);
    for (uint32_t spot = 0; spot < count; spot++) {
        entries[spot].number = spot;
        entries[spot].cost.spot = *spots_get(&blame->spots, spot);
        generalise(&entries[spot].cost, grouping, profile->event->cause);
    }
    qsort(entries, count, sizeof *entries, compare_places);

    struct costs *costs = g_new(struct costs, 1);
    costs->row_of = g_new0(uint32_t, count + 1);
    g_autoptr(GArray) groups = merge(entries, count, costs->row_of);
    intervals_set(profile, blame, groups, costs->row_of);
    uint32_t rows = choose_rows(groups, entries);

    g_autofree uint32_t *row_of_group = g_new(uint32_t, groups->len + 1);
    memset(row_of_group, 0xff, (groups->len + 1) * sizeof *row_of_group);
    for (uint32_t row = 0; row < rows; row++)
        row_of_group[entries[row].number] = row;
    costs->rows = g_array_sized_new(false, false, sizeof(struct cost), rows);
    for (struct entry *entry = entries; entry < entries + rows; entry++) {
        if (entry->cost.twin != NUMBERING_NONE)
            entry->cost.twin = row_of_group[entry->cost.twin];
        g_array_append_val(costs->rows, entry->cost);
    }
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
