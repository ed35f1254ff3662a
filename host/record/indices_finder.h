/* Finds the gathers and scatters that a sample may have come from. The first look at a large image
 * takes long, so it works on a thread of its own while the stream goes on. */
#pragma once

#include "host/binary/vector_operand.h"

/* An interrupt comes late: by one instruction for a timer, and by a few for a counter. */
enum { FINDER_SKID = 6 };

struct found_site {
    uint64_t location;
    uint64_t code, code_mask; /* as in wire_visit */
    struct vector_operand operand;
};

struct finding {
    uint64_t location; /* of the sample */
    unsigned count;
    struct found_site sites[FINDER_SKID];
};

struct finder;

struct finder *finder_new(void);
void finder_free(struct finder *finder);

/* Takes its own reference. */
void finder_add_image(struct finder *finder, uint32_t image, GBytes *binary);

/* False if the location's image has not been added yet. */
bool finder_ask(struct finder *finder, uint64_t location);

/* The next answer, or NULL if there is none by that monotonic time. Free with g_free. */
struct finding *finder_take(struct finder *finder, int64_t deadline_us);
