/* Finds the card's program inside an ICC or GCC offload executable. The bytes are not trusted. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "host/binary/span.h"

/* Both point into the host's bytes. */
struct offload_image {
    struct span elf;  /* at any alignment; empty if there is no image */
    const char *name; /* what ICC called it, or NULL */
};

/* The first linked k1om file inside an x86-64 one. Needs neither symbols nor section headers. */
struct offload_image offload_find(const uint8_t *data, size_t size);

/* An aligned copy of that file, or NULL. */
GBytes *offload_extract(GBytes *host);

/* Whether the offload runtime would give the image this file name on the card. */
bool offload_is_named(GBytes *host, const char *file_name);
