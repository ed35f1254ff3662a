#include "host/base/numbering.h"

enum { FIRST_BITS = 6 };

static size_t capacity(const struct numbering *numbering)
{
    return (size_t)1 << (numbering->bits - 1);
}

static void resize(struct numbering *numbering, unsigned bits)
{
    numbering->bits = bits;
    numbering->keys = g_renew(uint64_t, numbering->keys, capacity(numbering));
    numbering->values =
        g_realloc_n(numbering->values, capacity(numbering), MAX(numbering->value_size, 1));
    g_free(numbering->slots);
    numbering->slots = g_new0(uint32_t, 2 * capacity(numbering));
    for (uint32_t number = 0; number < numbering->count; number++)
        *numbering_slot(numbering, numbering->keys[number]) = number + 1;
}

void numbering_init(struct numbering *numbering, size_t value_size)
{
    *numbering = (struct numbering){.value_size = value_size};
    resize(numbering, FIRST_BITS);
}

void numbering_clear(struct numbering *numbering)
{
    g_free(numbering->keys);
    g_free(numbering->values);
    g_free(numbering->slots);
    *numbering = (struct numbering){0};
}

void numbering_reserve(struct numbering *numbering, size_t count)
{
    if (count > capacity(numbering))
        resize(numbering, g_bit_storage(count - 1) + 1);
}

uint32_t numbering_insert(struct numbering *numbering, uint64_t key)
{
    if (numbering->count == capacity(numbering))
        resize(numbering, numbering->bits + 1);
    uint32_t number = numbering->count++;
    *numbering_slot(numbering, key) = number + 1;
    numbering->keys[number] = key;
    memset(numbering_value(numbering, number), 0, numbering->value_size);
    return number;
}
