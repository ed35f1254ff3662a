/* A sample in a wanted function, in its callee or in its caller may step back into it. At a
 * callee's start or after its return, the shares depend on all the callee's callers. So those count
 * too. */
#include "host/profile/neighbourhood.h"

#include "host/binary/callers.h"
#include "host/binary/ranges.h"

/* Two images may share a key, which only keeps too much. */
static uint64_t key_of(const struct image *image, uint64_t address)
{
    return (uintptr_t)image + address;
}

static bool is_sampled(const struct numbering *sampled, const struct image *image, uint64_t address)
{
    return numbering_find(sampled, key_of(image, address)) != NUMBERING_NONE;
}

/* The function, and each callee that a sample steps back from or into. */
static void add_targets(GArray *ranges, const struct image *image, const struct code *code,
                        const struct numbering *sampled)
{
    ranges_add(ranges, code->function->start, code->function->end, 0);
    for (uint32_t i = 0; i < code->departure_count; i++) {
        const struct function *callee = code->departures[i].destination;
        const struct insn *insn = &code->insns[code->departures[i].index];
        if (is_sampled(sampled, image, insn_target(insn)) ||
            is_sampled(sampled, image, insn->address + insn->length))
            ranges_add(ranges, callee->start, callee->end, 0);
    }
}

/* A table from each image that has wanted functions to the flattened ranges of their targets. */
static GHashTable *find_targets(const GArray *located, GHashTable *wanted)
{
    struct numbering sampled;
    numbering_init(&sampled, 0);
    numbering_reserve(&sampled, located->len);
    for (guint i = 0; i < located->len; i++) {
        const struct spot *spot = &g_array_index(located, struct located_spot, i).spot;
        numbering_add(&sampled, key_of(spot->image, spot->address));
    }

    GHashTable *targets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GHashTableIter iterator;
    void *function, *image, *ranges;
    for (g_hash_table_iter_init(&iterator, wanted);
         g_hash_table_iter_next(&iterator, &function, &image);) {
        if (!(ranges = g_hash_table_lookup(targets, image)))
            g_hash_table_insert(targets, image, ranges = ranges_new());
        add_targets(ranges, image, code_of(image, function), &sampled);
    }
    for (g_hash_table_iter_init(&iterator, targets);
         g_hash_table_iter_next(&iterator, NULL, &ranges);)
        ranges_flatten(ranges);
    numbering_clear(&sampled);
    return targets;
}

static void keep_neighbours(struct located_spot *first, struct located_spot *end, void *targets)
{
    const GArray *ranges = g_hash_table_lookup(targets, first->spot.image);
    const struct function *last = NULL;
    bool is_kept = false;
    for (struct located_spot *at = first; at < end; at++) {
        if (at->spot.function != last)
            is_kept = ranges && at->spot.function &&
                      callers_may_include(at->spot.image, at->spot.function, ranges);
        last = at->spot.function;
        if (!is_kept)
            at->spot = (struct spot){.kind = SITE_UNRESOLVED};
    }
}

void neighbourhood_keep(GArray *located, GHashTable *wanted)
{
    g_autoptr(GHashTable) targets = find_targets(located, wanted);
    spots_for_each_group(located, keep_neighbours, targets);
}
