/* Every gather and scatter site of an image. */
#pragma once

#include "host/binary/code.h"

struct gather_site {
    uint64_t address;
    enum site_kind kind;   /* SITE_GATHER or SITE_SCATTER */
    unsigned instructions; /* gathers or scatters in the site, hints left out */
};

/* An array of struct gather_site in address order, which the caller frees. */
GArray *gathers_find(struct image *image);
GArray *gathers_of_function(const struct image *image, const struct function *function);
