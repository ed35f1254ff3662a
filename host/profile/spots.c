#include "host/profile/spots.h"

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

struct spot spot_of_location(struct capture *capture, uint64_t location)
{
    struct capture_image *file = capture_image(capture, location_image(location));
    struct spot spot = {.file = file,
                        .image = file ? capture_open_image(capture, file) : NULL,
                        .kind = file && file->path[0] == '[' ? SITE_OTHER : SITE_UNRESOLVED};
    spot.has_address =
        spot.image && image_address_of_offset(spot.image, location_offset(location), &spot.address);
    spot.function = spot.has_address ? image_function_at(spot.image, spot.address) : NULL;
    return spot;
}

static uint32_t add_found(struct spots *spots, struct spot spot)
{
    if (!spot.has_address)
        return add(spots, (uintptr_t)spot.file, spot);
    const struct code *code = spot.function ? code_of(spot.image, spot.function) : NULL;
    int64_t index = code ? code_find(code, spot.address) : -1;
    if (index < 0)
        return add(spots, UNSHARED_KEY(spots), spot);
    return add(spots, (uintptr_t)&code->insns[index], spot_at_insn(spot, code, index));
}

uint32_t spots_add_location(struct spots *spots, struct capture *capture, uint64_t location)
{
    return add_found(spots, spot_of_location(capture, location));
}

uint32_t *spots_add_locations(struct spots *spots, struct capture *capture,
                              const uint64_t *locations, uint32_t count)
{
    g_autofree struct spot *found = g_new(struct spot, count);
    g_autofree struct code_request *requests = g_new(struct code_request, count);
    for (uint32_t i = 0; i < count; i++) {
        found[i] = spot_of_location(capture, locations[i]);
        requests[i] = (struct code_request){found[i].image, found[i].function};
    }
    code_prepare(requests, count);
    uint32_t *numbers = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = add_found(spots, found[i]);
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
