/* A KNC gather fetches one cache line, and clears the mask bits of the elements in it. Programs
 * repeat it until the mask is empty. So a site is followed by its mask register, whatever the
 * shape: it lasts until its jknzd, or until something else sets that mask. */
#include "host/binary/knc_loops.h"

enum { MASK_COUNT = 8, NONE = -1 };

struct mask_loop {
    int64_t first_hint; /* of those that still wait for their gather */
    int64_t site;
};

static const struct mask_loop closed = {NONE, NONE};

static unsigned masks_in(uint64_t registers)
{
    return (registers >> REGISTER_MASK) & ((1U << MASK_COUNT) - 1);
}

static int mask_of(const struct insn *insn)
{
    return MAX(g_bit_nth_lsf(masks_in(insn_registers(insn)->reads), -1), 0);
}

/* Takes along the NOPs between this instruction and the member before it. */
static void join(struct listing *listing, uint32_t index, uint32_t site)
{
    uint32_t first = index;
    while (first > 0 && listing->roles[first - 1] == ROLE_FILLER)
        first--;
    if (first == 0 || listing->insns[first - 1].site != site)
        first = index;
    for (uint32_t i = first; i <= index; i++)
        listing->insns[i].site = site;
}

static void add_indexed(struct listing *listing, uint32_t index, struct mask_loop *loop)
{
    const struct insn *insns = listing->insns;
    if (loop->site == NONE || insns[loop->site].kind != insns[index].kind ||
        insn_registers(&insns[loop->site])->reads != insn_registers(&insns[index])->reads)
        loop->site = index;
    for (int64_t i = loop->first_hint; i != NONE && i < index; i++)
        if (listing->roles[i] == ROLE_HINT && mask_of(&insns[i]) == mask_of(&insns[index]))
            join(listing, i, loop->site);
    loop->first_hint = NONE;
    join(listing, index, loop->site);
}

void knc_loops_merge(struct listing *listing)
{
    struct mask_loop loops[MASK_COUNT];
    for (int mask = 0; mask < MASK_COUNT; mask++)
        loops[mask] = closed;

    for (uint32_t i = 0; i < listing->count; i++) {
        const struct insn *insn = &listing->insns[i];
        struct mask_loop *loop = &loops[mask_of(insn)];
        enum role role = listing->roles[i];
        if (role == ROLE_INDEXED) {
            add_indexed(listing, i, loop);
        } else if (role == ROLE_HINT) {
            loop->first_hint = loop->first_hint == NONE ? i : loop->first_hint;
        } else if (role == ROLE_MASK_EXIT || role == ROLE_MASK_REPEAT) {
            if (loop->site != NONE)
                join(listing, i, loop->site);
            if (role == ROLE_MASK_REPEAT)
                *loop = closed;
        } else {
            for (int mask = 0; mask < MASK_COUNT; mask++)
                if (insn->flow != FLOW_NEXT || (masks_in(insn_registers(insn)->writes) >> mask & 1))
                    loops[mask] = closed;
        }
    }
}
