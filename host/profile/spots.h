/* The places in the code that samples land on or are blamed on, each with a number. */
#pragma once

#include "host/base/numbering.h"
#include "host/binary/code.h"
#include "host/capture/capture.h"

/* As much as is known, from the top down. With no address, it stands for its whole function or
 * image. */
struct spot {
    const struct capture_image *file; /* NULL where nothing was mapped */
    struct image *image;
    const struct function *function;
    uint64_t address;
    const struct code *code; /* NULL unless an instruction starts at the address */
    uint32_t index;
    enum site_kind kind : 8;
    bool has_address;
};

enum { CACHE_LINE_SIZE = 64 };

struct spots {
    struct numbering all; /* struct spot */
};

void spots_init(struct spots *spots);
void spots_clear(struct spots *spots);

/* Adding a spot may move the others. */
static inline const struct spot *spots_get(const struct spots *spots, uint32_t number)
{
    return numbering_value(&spots->all, number);
}

uint32_t spots_add_location(struct spots *spots, struct capture *capture, uint64_t location);

/* The same for what spots_locate found, on several threads. Gives the spots' numbers in the order
 * of that one's list; free them with g_free. */
uint32_t *spots_add_located(struct spots *spots, GArray *located);

/* An instruction in the same image as `neighbour`. */
uint32_t spots_add_insn(struct spots *spots, uint32_t neighbour, const struct code *code,
                        uint32_t index);

/* Where the samples on `landing` go when no cause is in reach. */
uint32_t spots_add_unresolved(struct spots *spots, uint32_t landing);

/* Down to its function and address, with nothing decoded. */
struct spot spot_of_location(struct capture *capture, uint64_t location);

/* The same for many, on several threads: an array of struct located_spot, by location. */
struct located_spot {
    uint64_t location;
    uint32_t index; /* in the caller's list */
    struct spot spot;
};
GArray *spots_locate(struct capture *capture, const uint64_t *locations, uint32_t count);

/* Calls `job` on several threads, with located spots that are close together in one image. */
void spots_for_each_group(GArray *located,
                          void (*job)(struct located_spot *first, struct located_spot *end,
                                      void *context),
                          void *context);

/* Another instruction of the same image. */
struct spot spot_at_insn(struct spot spot, const struct code *code, uint32_t index);

/* The spot that names this one's site: itself, but for the parts of a KNC gather loop. */
struct spot spot_site(const struct spot *spot);

/* The start of its 64-byte line of code. */
struct spot spot_cache_line(const struct spot *spot);

/* The spot must have `code`. */
static inline const struct insn *spot_insn(const struct spot *spot)
{
    return &spot->code->insns[spot->index];
}

static inline const char *spot_image_path(const struct spot *spot)
{
    return spot->file ? spot->file->path : NULL;
}

const char *spot_function_name(const struct spot *spot);
struct source_place spot_place(const struct spot *spot);
