#include "host/binary/gather_loops.h"

#include "host/base/numbering.h"
#include "host/binary/loops.h"

struct gather_loops {
    struct numbering by_head; /* struct loop_notes */
    const struct code *code;
};

struct loop_notes {
    uint64_t loaded; /* registers whose values come from data that the loop reads */
    uint64_t test;
    bool prefetches;
};

static bool leaves_loop(const struct gather_loops *all, uint32_t index)
{
    struct loop own = loop_around(all->code, index);
    struct index_list after = code_successors(all->code, index);
    for (uint32_t i = 0; i < after.count; i++) {
        struct loop next = loop_around(all->code, index_at(after, i));
        if (next.depth < own.depth || (next.depth == own.depth && next.head != own.head))
            return true;
    }
    return false;
}

/* The head of the loop around this one, or its own. */
static uint32_t outer_head(const struct gather_loops *all, uint32_t head)
{
    struct index_list before = code_predecessors(all->code, head);
    for (uint32_t i = 0; i < before.count; i++) {
        struct loop outer = loop_around(all->code, index_at(before, i));
        if (outer.depth && outer.depth < loop_around(all->code, head).depth)
            return outer.head;
    }
    return head;
}

static void note(struct gather_loops *all, uint32_t index)
{
    const struct insn *insn = &all->code->insns[index];
    uint32_t head = loop_around(all->code, index).head;
    struct loop_notes *notes = numbering_at(&all->by_head, head);
    bool loads_data = insn->access == ACCESS_READ &&
                      insn_registers(insn)->address_reads & loop_around(all->code, index).varying;
    bool uses_data = insn_registers(insn)->reads & notes->loaded;
    notes->loaded = loads_data || uses_data ? notes->loaded | insn_registers(insn)->writes
                                            : notes->loaded & ~insn_registers(insn)->writes;
    if (insn->flow == FLOW_BRANCH && leaves_loop(all, index))
        notes->test = insn->address;

    /* A gather's own hints come too late to hide anything. */
    bool is_own_site = all->code->insns[insn->site].kind == SITE_PREFETCH;
    bool has_vector_index = insn_registers(insn)->address_reads >> REGISTER_VECTOR;
    if (insn->kind == SITE_PREFETCH && is_own_site && (uses_data || has_vector_index)) {
        notes->prefetches = true;
        notes = numbering_at(&all->by_head, outer_head(all, head));
        notes->prefetches = true;
    }
}

struct gather_loops *gather_loops_find(const struct code *code)
{
    struct gather_loops *all = g_new(struct gather_loops, 1);
    *all = (struct gather_loops){.code = code};
    numbering_init(&all->by_head, sizeof(struct loop_notes));
    for (int trip = 0; trip < 2; trip++) /* an index may be loaded on the trip before */
        for (uint32_t index = 0; index < code->count; index++)
            if (loop_around(all->code, index).depth)
                note(all, index);
    return all;
}

void gather_loops_free(struct gather_loops *all)
{
    if (!all)
        return;
    numbering_clear(&all->by_head);
    g_free(all);
}

static const struct loop_notes *notes_of(const struct gather_loops *all, uint32_t head)
{
    return numbering_value(&all->by_head, numbering_find(&all->by_head, head));
}

struct gather_loop gather_loops_around(const struct gather_loops *all, uint32_t index)
{
    if (!loop_around(all->code, index).depth)
        return (struct gather_loop){0};
    uint32_t head = loop_around(all->code, index).head;
    const struct loop_notes *own = notes_of(all, head);
    return (struct gather_loop){all->code->insns[head].address, own->test,
                                own->prefetches ||
                                    notes_of(all, outer_head(all, head))->prefetches};
}
