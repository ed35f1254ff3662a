/* Numbers 64-bit keys 0, 1, 2... as they first appear, and keeps a zeroed value beside each.
 * It runs once for each sample, where GHashTable's calls and boxed keys cost too much. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct numbering {
    uint64_t *keys;
    void *values;
    uint32_t count;

    size_t value_size;
    uint32_t *slots; /* a key's number plus 1, or 0 */
    unsigned bits;
};

#define NUMBERING_NONE UINT32_MAX

void numbering_init(struct numbering *numbering, size_t value_size);
void numbering_clear(struct numbering *numbering);

/* Makes room for so many keys in all, which spares the steps of growing. */
void numbering_reserve(struct numbering *numbering, size_t count);
uint32_t numbering_insert(struct numbering *numbering, uint64_t key);

static inline uint32_t *numbering_slot(const struct numbering *numbering, uint64_t key)
{
    size_t mask = ((size_t)1 << numbering->bits) - 1;
    size_t at = (key ^ key >> 32) * 0x9e3779b97f4a7c15 >> (64 - numbering->bits);
    while (numbering->slots[at] && numbering->keys[numbering->slots[at] - 1] != key)
        at = (at + 1) & mask;
    return &numbering->slots[at];
}

/* The key's number, or NUMBERING_NONE. */
static inline uint32_t numbering_find(const struct numbering *numbering, uint64_t key)
{
    return *numbering_slot(numbering, key) - 1;
}

/* The key's number. A new key may move `keys` and `values`. */
static inline uint32_t numbering_add(struct numbering *numbering, uint64_t key)
{
    uint32_t number = numbering_find(numbering, key);
    return G_LIKELY(number != NUMBERING_NONE) ? number : numbering_insert(numbering, key);
}

static inline void *numbering_value(const struct numbering *numbering, uint32_t number)
{
    return (char *)numbering->values + number * numbering->value_size;
}

/* The value of a key, which is added if it is new. */
static inline void *numbering_at(struct numbering *numbering, uint64_t key)
{
    return numbering_value(numbering, numbering_add(numbering, key));
}
