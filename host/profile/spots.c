#include "host/profile/spots.h"

#include "host/base/parallel.h"
#include "host/base/sorting.h"

/* Most spots are keyed by the object that they stand for. The top bit, which no pointer has,
 * marks one that is keyed by a running number. */
#define UNSHARED_KEY(spots) (1ULL << 63 | (spots)->all.count)

void spots_init(struct spots *spots)
{
    numbering_init(&spots->all, sizeof(struct spot));
}

void spots_clear(struct spots *spots)
{
    numbering_clear(&spots->all);
}

static uint32_t add(struct spots *spots, uint64_t key, struct spot spot)
{
    uint32_t number = numbering_add(&spots->all, key);
    *(struct spot *)numbering_value(&spots->all, number) = spot;
    return number;
}

struct spot spot_at_insn(struct spot spot, const struct code *code, uint32_t index)
{
    spot.function = code->function;
    spot.has_address = true;
    spot.address = code->insns[index].address;
    spot.code = code;
    spot.index = index;
    spot.kind = code->insns[index].kind;
    return spot;
}

static struct spot spot_of_image(struct capture *capture, uint32_t number)
{
    struct capture_image *file = capture_image(capture, number);
    return (struct spot){.file = file,
                         .image = file ? capture_open_image(capture, file) : NULL,
                         .kind = file && file->path[0] == '[' ? SITE_OTHER : SITE_UNRESOLVED};
}

static void find_function(struct spot *spot, uint64_t location)
{
    spot->has_address = spot->image && image_address_of_offset(
                                           spot->image, location_offset(location), &spot->address);
    spot->function = spot->has_address ? image_function_at(spot->image, spot->address) : NULL;
}

static void find_insn(struct spot *spot)
{
    const struct code *code = spot->function ? code_of(spot->image, spot->function) : NULL;
    int64_t index = code ? code_find(code, spot->address) : -1;
    if (index >= 0)
        *spot = spot_at_insn(*spot, code, index);
}

struct spot spot_of_location(struct capture *capture, uint64_t location)
{
    struct spot spot = spot_of_image(capture, location_image(location));
    find_function(&spot, location);
    return spot;
}

struct groups {
    void (*job)(struct located_spot *, struct located_spot *, void *);
    void *context;
    struct located_spot **starts; /* of each, and the end of the last */
};

static void do_group(size_t index, void *context)
{
    const struct groups *groups = context;
    groups->job(groups->starts[index], groups->starts[index + 1], groups->context);
}

/* A group's locations differ only in so many low bits. */
static void run_groups(GArray *located, unsigned bits, struct groups groups)
{
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    struct located_spot *all = (struct located_spot *)located->data;
    for (guint i = 0; i < located->len; i++)
        if (!i || all[i].location >> bits != all[i - 1].location >> bits)
            g_ptr_array_add(starts, &all[i]);
    if (!starts->len)
        return;
    g_ptr_array_add(starts, all + located->len);
    groups.starts = (struct located_spot **)starts->pdata;
    parallel_for(starts->len - 1, do_group, &groups);
}

void spots_for_each_group(GArray *located,
                          void (*job)(struct located_spot *first, struct located_spot *end,
                                      void *context),
                          void *context)
{
    enum { GROUP_BITS = 18 }; /* wider than a capture's chunks, lest threads wait for the same */
    run_groups(located, GROUP_BITS, (struct groups){job, context});
}

static void find_functions(struct located_spot *first, struct located_spot *end,
                           G_GNUC_UNUSED void *context)
{
    for (struct located_spot *at = first; at < end; at++)
        find_function(&at->spot, at->location);
}

static void find_insns(struct located_spot *first, struct located_spot *end,
                       G_GNUC_UNUSED void *context)
{
    for (struct located_spot *at = first; at < end; at++)
        find_insn(&at->spot);
}

GArray *spots_locate(struct capture *capture, const uint64_t *locations, uint32_t count)
{
    g_autofree struct keyed *order = g_new(struct keyed, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (struct keyed){locations[i], i};
    sort_keyed(order, count);

    GArray *located =
        g_array_set_size(g_array_new(false, false, sizeof(struct located_spot)), count);
    struct spot image = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!i || location_image(order[i].key) != location_image(order[i - 1].key))
            image = spot_of_image(capture, location_image(order[i].key));
        g_array_index(located, struct located_spot, i) =
            (struct located_spot){order[i].key, order[i].index, image};
    }
    run_groups(located, LOCATION_OFFSET_BITS, (struct groups){find_functions});
    return located;
}

static uint32_t add_found(struct spots *spots, struct spot spot)
{
    if (!spot.has_address)
        return add(spots, (uintptr_t)spot.file, spot);
    return add(spots, spot.code ? (uintptr_t)spot_insn(&spot) : UNSHARED_KEY(spots), spot);
}

uint32_t spots_add_location(struct spots *spots, struct capture *capture, uint64_t location)
{
    struct spot spot = spot_of_location(capture, location);
    find_insn(&spot);
    return add_found(spots, spot);
}

uint32_t *spots_add_located(struct spots *spots, GArray *located)
{
    spots_for_each_group(located, find_insns, NULL);
    uint32_t *numbers = g_new(uint32_t, located->len);
    for (guint i = 0; i < located->len; i++) {
        const struct located_spot *at = &g_array_index(located, struct located_spot, i);
        numbers[at->index] = add_found(spots, at->spot);
    }
    return numbers;
}

uint32_t spots_add_insn(struct spots *spots, uint32_t neighbour, const struct code *code,
                        uint32_t index)
{
    return add(spots, (uintptr_t)&code->insns[index],
               spot_at_insn(*spots_get(spots, neighbour), code, index));
}

uint32_t spots_add_unresolved(struct spots *spots, uint32_t landing)
{
    const struct spot *spot = spots_get(spots, landing);
    if (!spot->code)
        return landing;
    return add(spots, (uintptr_t)spot->function,
               (struct spot){.file = spot->file,
                             .image = spot->image,
                             .function = spot->function,
                             .kind = SITE_UNRESOLVED});
}

struct spot spot_site(const struct spot *spot)
{
    return spot->code ? spot_at_insn(*spot, spot->code, spot_insn(spot)->site) : *spot;
}

struct spot spot_cache_line(const struct spot *spot)
{
    struct spot line = *spot;
    line.address -= line.address % CACHE_LINE_SIZE;
    line.code = NULL;
    line.kind = spot->code ? SITE_OTHER : spot->kind;
    return line;
}

const char *spot_function_name(const struct spot *spot)
{
    return spot->function ? image_function_name(spot->image, spot->function) : NULL;
}

struct source_place spot_place(const struct spot *spot)
{
    return spot->has_address ? image_place_at(spot->image, spot->address)
                             : (struct source_place){0};
}
