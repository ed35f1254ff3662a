#include "host/blame/readers.h"

#include "host/blame/transfers.h"

enum { STACK_POINTER = REGISTER_GPR + 4, STEP_LIMIT = 2 * READER_REACH };

struct step {
    uint32_t index, distance;
    float chance;
    uint64_t loaded; /* the registers that still hold what was loaded */
};

uint64_t readers_loaded_registers(const struct insn *insn)
{
    const uint64_t flags = 1ULL << REGISTER_FLAGS, masks = 0xffULL << REGISTER_MASK;
    if (!(insn->access & ACCESS_READ))
        return 0;
    uint64_t loaded = insn_registers(insn)->writes & ~(1ULL << STACK_POINTER);
    return insn->kind == SITE_GATHER ? loaded & ~masks & ~flags : loaded;
}

/* A register that is read after a call has been kept through it, unless it holds the result. */
static uint64_t overwritten_by(const struct insn *insn)
{
    const uint64_t results =
        5ULL << REGISTER_GPR | 3ULL << REGISTER_VECTOR | 1ULL << REGISTER_FLAGS;
    return insn->flow == FLOW_CALL ? results : insn_registers(insn)->writes;
}

static bool is_queued(const struct step *steps, unsigned count, uint32_t index)
{
    while (count--)
        if (steps[count].index == index)
            return true;
    return false;
}

static unsigned queue_successors(const struct code *code, struct step from, struct step *steps,
                                 unsigned count)
{
    struct index_list after = code_successors(code, from.index);
    for (uint32_t i = 0; i < after.count && count < STEP_LIMIT; i++) {
        uint32_t next = index_at(after, i);
        if (!is_queued(steps, count, next))
            steps[count++] = (struct step){
                next, from.distance + 1,
                from.chance * transfers_chance_within(code, from.index, next), from.loaded};
    }
    return count;
}

struct readers readers_of(const struct code *code, uint32_t load)
{
    const uint64_t flags = 1ULL << REGISTER_FLAGS;
    struct readers readers = {0};
    uint64_t loaded = readers_loaded_registers(&code->insns[load]);

    /* Flags count only where nothing else is loaded, as in a comparison. */
    if (loaded != flags)
        loaded &= ~flags;
    struct step steps[STEP_LIMIT];
    unsigned count =
        loaded ? queue_successors(code, (struct step){load, 0, 1, loaded}, steps, 0) : 0;
    for (unsigned next = 0; next < count; next++) {
        struct step step = steps[next];
        const struct insn *insn = &code->insns[step.index];

        /* A gather loop's later trips add to the value; they do not wait for it. */
        bool is_same_gather = insn->site == code->insns[load].site && step.index != load;
        is_same_gather |= step.index == load && insn->kind == SITE_GATHER;
        if (!is_same_gather && (insn_registers(insn)->reads & step.loaded) &&
            readers.count < READER_LIMIT)
            readers.list[readers.count++] = (struct reader){step.index, step.chance};
        else if ((!is_same_gather && !(step.loaded &= ~overwritten_by(insn))) ||
                 step.distance == READER_REACH || !code_successors(code, step.index).count)
            readers.chance_of_none += step.chance;
        else
            count = queue_successors(code, step, steps, count);
    }
    if (!readers.count)
        readers.chance_of_none = 1;
    return readers;
}
