/* ICC's DWARF misplaces every region that comes from an inlined function, so this reads the code.
 * Beside each fork the parent calls the region directly, for when it must run serially. A region
 * is what can be reached from such a call's target. */
#include "host/binary/regions.h"

#include "host/binary/ranges.h"

enum { NO_OWNER = -1 };

static int64_t target_of(const struct listing *listing, uint32_t index)
{
    return listing_holder(listing, insn_target(&listing->insns[index]));
}

/* Gives the entry of the parent and of each region itself as its owner. */
static void find_entries(const struct listing *listing, int64_t *owners, GArray *pending)
{
    g_autofree bool *is_called = g_new0(bool, listing->count);
    for (uint32_t i = 0; i < listing->count; i++) {
        int64_t target = listing->insns[i].flow == FLOW_CALL ? target_of(listing, i) : -1;
        if (target >= 0)
            is_called[target] = true;
    }
    /* Code that the parent runs into is only a second way into the parent. */
    bool is_run_into = false;
    for (uint32_t i = 0; i < listing->count; i++) {
        owners[i] = NO_OWNER;
        if (i == 0 || (is_called[i] && !is_run_into)) {
            owners[i] = i;
            g_array_append_val(pending, i);
        }
        enum flow flow = listing->insns[i].flow;
        if (listing->roles[i] != ROLE_FILLER)
            is_run_into = flow == FLOW_NEXT || flow == FLOW_BRANCH;
    }
}

static void claim(int64_t *owners, int64_t index, int64_t owner, GArray *pending)
{
    if (index < 0 || owners[index] != NO_OWNER)
        return;
    owners[index] = owner;
    uint32_t claimed = index;
    g_array_append_val(pending, claimed);
}

GArray *regions_find(const struct listing *listing)
{
    g_autofree int64_t *owners = g_new0(int64_t, listing->count + 1);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(uint32_t));
    find_entries(listing, owners, pending);
    for (guint next = 0; next < pending->len; next++) {
        uint32_t at = g_array_index(pending, uint32_t, next);
        if (falls_through(&listing->insns[at]))
            claim(owners, at + 1, owners[at], pending);
        if (jumps_directly(&listing->insns[at]))
            claim(owners, target_of(listing, at), owners[at], pending);
    }

    /* Padding and the cases of a switch go with the code before them. */
    GArray *ranges = ranges_new();
    const struct insn *insns = listing->insns;
    int64_t owner = 0;
    for (uint32_t i = 0; i < listing->count; i++) {
        owner = owners[i] == NO_OWNER ? owner : owners[i];
        ranges_extend(ranges, insns[i].address, insns[i].address + insns[i].length,
                      insns[owner].address - insns[0].address);
    }
    return ranges;
}
