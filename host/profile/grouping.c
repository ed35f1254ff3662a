/* Images, functions and source files are ranked by their names once. The spots are then sorted by
 * numbers alone. */
#include "host/profile/grouping.h"

#include <stdlib.h>

#include "host/base/order.h"
#include "host/base/sorting.h"

/* Reduces a spot to what its group's members have in common. */
static struct cost generalise(const struct spot *spot, enum grouping grouping,
                              enum event_cause cause)
{
    if (grouping == GROUP_INSN)
        return (struct cost){*spot};
    if (grouping == GROUP_SITE && cause == CAUSE_CODE)
        return (struct cost){spot_cache_line(spot)};
    struct cost member = {{spot->file, spot->image, spot->function}};
    if (grouping == GROUP_FUNCTION)
        return member;
    struct spot site = spot_site(spot);
    if (grouping == GROUP_SITE)
        return (struct cost){site};
    member.place = spot_place(&site);
    return member;
}

static int compare_images(const struct cost *left, const struct cost *right)
{
    const struct capture_image *a = left->spot.file, *b = right->spot.file;
    if (!a || !b)
        return ORDER(!a, !b);
    return strcmp(a->path, b->path) ?: ORDER(a->first_alike, b->first_alike);
}

/* The pieces of one function, such as its cold part, have the same name and begin on one line. */
static int compare_functions(const struct cost *left, const struct cost *right)
{
    const struct spot *a = &left->spot, *b = &right->spot;
    if (a->has_address || b->has_address)
        return ORDER(b->has_address, a->has_address);
    if (!a->function || !b->function)
        return ORDER(!a->function, !b->function);
    if (a->file != b->file)
        return compare_images(left, right);
    const char *name = spot_function_name(a);
    int order = g_strcmp0(name, spot_function_name(b));
    if (order || !name)
        return order ?: ORDER(a->function->start, b->function->start);
    struct source_place a_place = image_function_place(a->image, a->function);
    struct source_place b_place = image_function_place(b->image, b->function);
    return g_strcmp0(a_place.file, b_place.file) ?: ORDER(a_place.line, b_place.line);
}

static int compare_sources(const struct cost *left, const struct cost *right)
{
    return g_strcmp0(left->place.file, right->place.file);
}

/* The distinct images, functions or source files. */
struct distinct {
    int (*compare)(const struct cost *, const struct cost *);
    struct numbering all; /* the index of a member that has each */
    const struct cost *members;
};

static uint32_t note(struct distinct *distinct, uintptr_t identity, uint32_t member)
{
    uint32_t number = numbering_add(&distinct->all, identity);
    ((uint32_t *)distinct->all.values)[number] = member;
    return number;
}

static int compare_numbers(const void *left, const void *right, void *context)
{
    const struct distinct *distinct = context;
    const uint32_t *members = distinct->all.values;
    return distinct->compare(&distinct->members[members[*(const uint32_t *)left]],
                             &distinct->members[members[*(const uint32_t *)right]]);
}

/* The rank of each by its number; equal ones share theirs. Free with g_free. */
static uint32_t *rank_and_clear(struct distinct *distinct)
{
    uint32_t count = distinct->all.count, *ranks = g_new(uint32_t, count + 1);
    g_autofree uint32_t *order = g_new(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_numbers, distinct);
    for (uint32_t i = 0, rank = 0; i < count; i++) {
        rank += i && compare_numbers(&order[i - 1], &order[i], distinct) != 0;
        ranks[order[i]] = rank;
    }
    numbering_clear(&distinct->all);
    return ranks;
}

/* Members with the same two are one group. */
struct position {
    uint64_t function; /* the rank of the image, and of the function if there is no address */
    uint64_t within;   /* the address, or the rank of the source file and the line */
};

static struct position *find_positions(const struct cost *members, uint32_t count)
{
    enum { IMAGES, FUNCTIONS, SOURCES, KINDS };
    struct distinct kinds[KINDS] = {{compare_images}, {compare_functions}, {compare_sources}};
    for (int kind = 0; kind < KINDS; kind++) {
        numbering_init(&kinds[kind].all, sizeof(uint32_t));
        kinds[kind].members = members;
    }
    g_autofree uint32_t(*numbers)[KINDS] = g_malloc_n(count, sizeof *numbers);
    for (uint32_t i = 0; i < count; i++) {
        const struct spot *spot = &members[i].spot;
        numbers[i][IMAGES] = note(&kinds[IMAGES], (uintptr_t)spot->file, i);
        numbers[i][FUNCTIONS] =
            note(&kinds[FUNCTIONS], spot->has_address ? 1 : (uintptr_t)spot->function, i);
        numbers[i][SOURCES] = note(&kinds[SOURCES], (uintptr_t)members[i].place.file, i);
    }

    g_autofree uint32_t *images = rank_and_clear(&kinds[IMAGES]);
    g_autofree uint32_t *functions = rank_and_clear(&kinds[FUNCTIONS]);
    g_autofree uint32_t *sources = rank_and_clear(&kinds[SOURCES]);
    struct position *positions = g_new0(struct position, count);
    for (uint32_t i = 0; i < count; i++)
        positions[i] = (struct position){
            (uint64_t)images[numbers[i][IMAGES]] << 32 | functions[numbers[i][FUNCTIONS]],
            members[i].spot.has_address
                ? members[i].spot.address
                : (uint64_t)sources[numbers[i][SOURCES]] << 32 | members[i].place.line};
    return positions;
}

GArray *grouping_apply(const struct spots *spots, enum grouping grouping, enum event_cause cause,
                       uint32_t *group_of)
{
    uint32_t count = spots->all.count;
    GArray *groups = g_array_set_size(g_array_new(false, false, sizeof(struct cost)), count);
    struct cost *members = (struct cost *)groups->data;
    for (uint32_t i = 0; i < count; i++)
        members[i] = generalise(spots_get(spots, i), grouping, cause);
    g_autofree struct position *positions = find_positions(members, count);

    g_autofree struct keyed *order = g_new0(struct keyed, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (struct keyed){positions[i].within, i};
    sort_keyed(order, count);
    for (uint32_t i = 0; i < count; i++)
        order[i].key = positions[order[i].index].function;
    sort_keyed(order, count);

    uint32_t group_count = 0;
    for (uint32_t i = 0, last = 0; i < count; i++) {
        uint32_t spot = order[i].index;
        if (!i || memcmp(&positions[spot], &positions[last], sizeof *positions) != 0)
            order[group_count++].index = last = spot;
        group_of[spot] = group_count - 1;
    }
    sort_arrange(groups, order, group_count);
    return groups;
}
