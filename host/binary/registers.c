#include "host/binary/registers.h"

#include <glib.h>
#include <xxhash.h>

enum { PAGE_SETS = 1 << REGISTER_PAGE_BITS };

static struct register_sets first_page[PAGE_SETS];
struct register_sets *register_pages[1 << (REGISTER_SETS_BITS - REGISTER_PAGE_BITS)] = {first_page};

static guint hash_sets(const void *sets)
{
    return XXH3_64bits(sets, sizeof(struct register_sets));
}

static gboolean are_equal_sets(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct register_sets)) == 0;
}

uint32_t register_sets_number(const struct register_sets *sets)
{
    static GMutex growth;
    static GHashTable *numbers;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&growth);
    numbers = numbers ?: g_hash_table_new(hash_sets, are_equal_sets);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, sets));
    if (number || g_hash_table_size(numbers) + 1 == 1 << REGISTER_SETS_BITS)
        return number;
    number = g_hash_table_size(numbers) + 1;
    if (number % PAGE_SETS == 0)
        register_pages[number / PAGE_SETS] = g_new(struct register_sets, PAGE_SETS);
    *register_sets_at(number) = *sets;
    g_hash_table_insert(numbers, register_sets_at(number), GUINT_TO_POINTER(number));
    return number;
}
