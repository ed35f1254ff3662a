/* A sample in a wanted function, in its callee or in its caller may step back into it. At a
 * callee's start or after its return, the share depends on all the callee's callers. So those count
 * too. */
#include "host/profile/neighbourhood.h"

#include "host/binary/callers.h"
#include "host/binary/ranges.h"

/* For each image, the flattened ranges of its wanted functions and their callees. */
static GHashTable *find_targets(GHashTable *wanted)
{
    GHashTable *targets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GHashTableIter iterator;
    void *function, *image, *ranges;
    for (g_hash_table_iter_init(&iterator, wanted);
         g_hash_table_iter_next(&iterator, &function, &image);) {
        if (!(ranges = g_hash_table_lookup(targets, image)))
            g_hash_table_insert(targets, image, ranges = ranges_new());
        const struct code *code = code_of(image, function);
        ranges_add(ranges, code->function->start, code->function->end, 0);
        for (uint32_t i = 0; i < code->departure_count; i++) {
            const struct function *callee = code->departures[i].destination;
            ranges_add(ranges, callee->start, callee->end, 0);
        }
    }
    for (g_hash_table_iter_init(&iterator, targets);
         g_hash_table_iter_next(&iterator, NULL, &ranges);)
        ranges_flatten(ranges);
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
    g_autoptr(GHashTable) targets = find_targets(wanted);
    spots_for_each_group(located, keep_neighbours, targets);
}
