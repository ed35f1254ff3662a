#pragma once

#include <glib.h>
#include <stdint.h>

/* Sorts items that begin with a uint64_t by it, and keeps equal ones in their order. It goes by
 * digits, which on long arrays is several times faster than qsort. `size` is a multiple of 8. */
void sort_by_key(void *items, size_t count, size_t size);

/* Stands in for an item that is too large to move, or has no key in front. */
struct keyed {
    uint64_t key;
    uint32_t index;
};

static inline void sort_keyed(struct keyed *items, size_t count)
{
    sort_by_key(items, count, sizeof *items);
}

/* Leaves in the array only the items that `order` names, each at most once, and in that order. */
void sort_arrange(GArray *items, const struct keyed *order, guint count);
