/* A tree with a level for each byte of the head. No head is the start of another, since a decoder
 * can tell where one ends. It only grows, so readers take no lock. */
#include "host/binary/forms.h"

#include <stdatomic.h>
#include <xxhash.h>

enum { ISA_COUNT = ISA_K1OM + 1, NODE_LIMIT = 1 << 14, FORM_LIMIT = (1 << 16) - NODE_LIMIT };

/* Each link is 0, a node's number, or NODE_LIMIT plus a form's. The first nodes are the roots. */
static _Atomic uint16_t links[NODE_LIMIT][UINT8_MAX + 1];
static struct form forms[FORM_LIMIT];
static unsigned node_count = ISA_COUNT, form_count;
static GMutex growth;

const struct form *forms_find(enum isa isa, struct span bytes)
{
    unsigned link = isa;
    for (size_t i = 0; i < bytes.size; i++) {
        link = atomic_load_explicit(&links[link][bytes.data[i]], memory_order_acquire);
        if (link >= NODE_LIMIT)
            return &forms[link - NODE_LIMIT];
        if (!link)
            break;
    }
    return NULL;
}

void forms_remember(enum isa isa, struct span head, const struct form *form)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&growth);
    if (form_count == FORM_LIMIT || node_count + head.size > NODE_LIMIT || forms_find(isa, head))
        return;
    _Atomic uint16_t *link = &links[isa][head.data[0]];
    for (size_t i = 1; i < head.size; i++) {
        if (!*link)
            *link = node_count++;
        link = &links[*link][head.data[i]];
    }
    forms[form_count] = *form;
    *link = NODE_LIMIT + form_count++;
}

static guint hash_sets(const void *sets)
{
    return XXH3_64bits(sets, sizeof(struct register_sets));
}

static gboolean are_equal_sets(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct register_sets)) == 0;
}

const struct register_sets *forms_keep_registers(const struct register_sets *sets)
{
    static GHashTable *kept;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&growth);
    kept = kept ?: g_hash_table_new(hash_sets, are_equal_sets);
    struct register_sets *copy = g_hash_table_lookup(kept, sets);
    if (!copy)
        g_hash_table_add(kept, copy = g_memdup2(sets, sizeof *sets));
    return copy;
}
