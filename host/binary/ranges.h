/* Address ranges that each carry a number, and look-up among them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct range {
    uint64_t start, end;
    uint32_t value;
};

GArray *ranges_new(void);

/* Ignores an empty or reversed range. */
void ranges_add(GArray *ranges, uint64_t start, uint64_t end, uint32_t value);

/* The same, but lengthens the last range if this one continues it. */
void ranges_extend(GArray *ranges, uint64_t start, uint64_t end, uint32_t value);

/* Sorts in place and removes all overlap: the highest value wins. Neighbours that have the same
 * value are joined. */
void ranges_flatten(GArray *ranges);

/* In flattened ranges, the one that holds an address, or NULL. */
const struct range *ranges_find_among(const struct range *ranges, size_t count, uint64_t address);

static inline const struct range *ranges_find(const GArray *ranges, uint64_t address)
{
    return ranges_find_among((const struct range *)ranges->data, ranges->len, address);
}

/* Whether flattened ranges hold any address from `start` to `last`. */
bool ranges_overlap(const GArray *ranges, uint64_t start, uint64_t last);
