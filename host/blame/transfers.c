#include "host/blame/transfers.h"

/* Samples in a function that is called from more places than this cannot be pinned on any one. */
enum { ENTRY_LIMIT = 64 };

/* A function may have callers that are not known. */
static const float chance_of_unknown_caller = 0.1F;

/* Calls and jumps into a function from elsewhere, and its returns. */
struct doors {
    GArray *entries;     /* struct point: the first ENTRY_LIMIT */
    bool has_jumps;      /* among those */
    unsigned call_count; /* of all its known calls, which share its returns */
    GArray *returns;     /* uint32_t; NULL until needed */
};

struct transfers {
    GHashTable *added;
    GHashTable *doors; /* by struct function */
};

static void free_doors(void *data)
{
    struct doors *doors = data;
    g_array_unref(doors->entries);
    g_clear_pointer(&doors->returns, g_array_unref);
    g_free(doors);
}

struct transfers *transfers_new(void)
{
    struct transfers *transfers = g_new(struct transfers, 1);
    transfers->added = g_hash_table_new(NULL, NULL);
    transfers->doors = g_hash_table_new_full(NULL, NULL, NULL, free_doors);
    return transfers;
}

void transfers_free(struct transfers *transfers)
{
    if (!transfers)
        return;
    g_hash_table_unref(transfers->added);
    g_hash_table_unref(transfers->doors);
    g_free(transfers);
}

static struct doors *doors_of(struct transfers *transfers, const struct function *function)
{
    struct doors *doors = g_hash_table_lookup(transfers->doors, function);
    if (!doors) {
        doors = g_new0(struct doors, 1);
        doors->entries = g_array_new(false, false, sizeof(struct point));
        g_hash_table_insert(transfers->doors, (void *)function, doors);
    }
    return doors;
}

/* The function that an instruction calls, or jumps out to. */
static const struct function *destination(struct point point)
{
    const struct insn *insn = point_insn(point);
    const struct function *own = point.code->function;
    bool stays =
        insn->flow != FLOW_CALL && insn_target(insn) >= own->start && insn_target(insn) < own->end;
    return insn_target(insn) && !stays ? image_function_at(point.image, insn_target(insn)) : NULL;
}

void transfers_add_function(struct transfers *transfers, struct image *image,
                            const struct code *code)
{
    if (!g_hash_table_add(transfers->added, (void *)code))
        return;
    for (struct point point = {image, code, 0}; point.index < code->count; point.index++) {
        const struct function *function = destination(point);
        if (!function)
            continue;
        struct doors *doors = doors_of(transfers, function);
        bool is_call = point_insn(point)->flow == FLOW_CALL;
        doors->call_count += is_call;
        if (doors->entries->len < ENTRY_LIMIT) {
            g_array_append_val(doors->entries, point);
            doors->has_jumps |= !is_call;
        }
    }
}

static float chance_of_branching(const struct code *code, const struct insn *insn)
{
    if (insn_target(insn) < code->function->start || insn_target(insn) >= code->function->end)
        return 0.05F; /* to a cold part */
    return insn_target(insn) <= insn->address ? 0.8F : 0.4F;
}

float transfers_chance_within(const struct code *code, uint32_t from, uint32_t to)
{
    const struct insn *insn = &code->insns[from];
    if (insn->flow != FLOW_BRANCH || insn_target(insn) == insn->address + insn->length)
        return 1.0F / (float)code_successors(code, from).count;
    float chance = chance_of_branching(code, insn);
    return code->insns[to].address == insn_target(insn) ? chance : 1 - chance;
}

static void arrive(GArray *arrivals, struct point from, float chance)
{
    g_array_append_val(arrivals, ((struct arrival){from, chance}));
}

static void add_returns(struct transfers *transfers, struct point call, GArray *arrivals)
{
    const struct function *callee = destination(call);
    if (!callee)
        return;
    const struct code *code = code_of(call.image, callee);
    struct doors *doors = doors_of(transfers, callee);
    if (!doors->returns) {
        doors->returns = g_array_new(false, false, sizeof(uint32_t));
        for (uint32_t index = 0; index < code->count; index++)
            if (code->insns[index].flow == FLOW_RETURN)
                g_array_append_val(doors->returns, index);
    }
    if (!g_hash_table_contains(transfers->added, call.code))
        return; /* its calls are not among those that share the returns */
    for (guint i = 0; i < doors->returns->len; i++)
        arrive(arrivals,
               (struct point){call.image, code, g_array_index(doors->returns, uint32_t, i)},
               (1 - chance_of_unknown_caller) / (float)doors->call_count);
}

void transfers_into(struct transfers *transfers, struct point point, GArray *arrivals)
{
    g_array_set_size(arrivals, 0);
    struct index_list before = code_predecessors(point.code, point.index);
    for (uint32_t i = 0; i < before.count; i++) {
        struct point from = {point.image, point.code, before.indices[i]};
        if (point_insn(from)->flow == FLOW_CALL)
            add_returns(transfers, from, arrivals);
        else
            arrive(arrivals, from, transfers_chance_within(point.code, from.index, point.index));
    }

    const struct doors *doors = g_hash_table_lookup(transfers->doors, point.code->function);
    for (guint i = 0; doors && (point.index == 0 || doors->has_jumps) && i < doors->entries->len;
         i++) {
        struct point from = g_array_index(doors->entries, struct point, i);
        const struct insn *insn = point_insn(from);
        if (insn_target(insn) == point_insn(point)->address)
            arrive(arrivals, from,
                   insn->flow == FLOW_BRANCH ? chance_of_branching(from.code, insn) : 1);
    }
}

/* A PLT stub leads straight to another image. */
static bool is_stub(struct image *image, const struct function *function)
{
    enum { STUB_SIZE = 16 };
    if (function->end - function->start > STUB_SIZE)
        return false;
    const struct code *code = code_of(image, function);
    for (uint32_t index = 0; index < code->count; index++)
        if (code->insns[index].flow == FLOW_JUMP && insn_data_address(&code->insns[index]))
            return true;
    return false;
}

float transfers_chance_of_leaving(struct transfers *transfers, struct point point)
{
    const struct insn *insn = point_insn(point);
    if (insn->flow == FLOW_RETURN)
        return doors_of(transfers, point.code->function)->call_count ? chance_of_unknown_caller : 1;
    if (insn->flow == FLOW_CALL)
        return destination(point) && !is_stub(point.image, destination(point)) ? 0 : 1;
    return code_successors(point.code, point.index).count || destination(point) ? 0 : 1;
}
