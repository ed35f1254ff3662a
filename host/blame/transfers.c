#include "host/blame/transfers.h"

#include "host/base/numbering.h"

/* Samples in a function that is called from more places than this cannot be pinned on any one. */
enum { ENTRY_LIMIT = 64 };

/* A function may have callers that are not known. */
static const float chance_of_unknown_caller = 0.1F;

/* A branch to another function mostly leads to code that the compiler expects not to run. */
static const float chance_of_cold_part = 0.05F;

/* A call or a jump from another function. */
struct entry {
    const struct code *code;
    uint32_t index;
    uint32_t offset : 24; /* of its target in the function */
    bool is_conditional : 1;
};

enum door { DOOR_FRONT, DOOR_SIDE, DOOR_COUNT }; /* to a function's start, or past it */

/* The first ENTRY_LIMIT ways into a function. */
struct doors {
    uint32_t first_entries[DOOR_COUNT];
    uint8_t entry_counts[DOOR_COUNT];
    uint32_t call_count; /* of all its known calls, which share its returns */
};

struct transfers {
    struct numbering callers; /* by struct code */
    struct numbering doors;   /* struct doors, by struct function */
    struct entry *entries;
};

static const struct code *caller_at(const struct transfers *transfers, uint32_t number)
{
    return *(const struct code **)numbering_value(&transfers->callers, number);
}

/* Counts the departure in at its door, and gives its entry's place; or -1 if there is no room. */
static int64_t take_place(struct doors *doors, struct departure departure)
{
    enum door door = departure.offset ? DOOR_SIDE : DOOR_FRONT;
    if (doors->entry_counts[DOOR_FRONT] + doors->entry_counts[DOOR_SIDE] == ENTRY_LIMIT)
        return -1;
    return doors->first_entries[door] + doors->entry_counts[door]++;
}

/* Returns how many entries there will be. */
static uint32_t count_entries(struct transfers *transfers)
{
    for (uint32_t caller = 0; caller < transfers->callers.count; caller++) {
        const struct code *code = caller_at(transfers, caller);
        for (uint32_t i = 0; i < code->departure_count; i++) {
            struct departure departure = code->departures[i];
            struct doors *doors = numbering_at(&transfers->doors, (uintptr_t)departure.destination);
            doors->call_count += departure.flow == FLOW_CALL;
            take_place(doors, departure);
        }
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < transfers->doors.count; i++) {
        struct doors *doors = numbering_value(&transfers->doors, i);
        for (enum door door = 0; door < DOOR_COUNT; door++) {
            doors->first_entries[door] = count;
            count += doors->entry_counts[door];
            doors->entry_counts[door] = 0;
        }
    }
    return count;
}

static void note_entries(struct transfers *transfers, const struct code *code)
{
    for (uint32_t i = 0; i < code->departure_count; i++) {
        struct departure departure = code->departures[i];
        int64_t place = take_place(
            numbering_at(&transfers->doors, (uintptr_t)departure.destination), departure);
        if (place >= 0)
            transfers->entries[place] = (struct entry){code, departure.index, departure.offset,
                                                       departure.flow == FLOW_BRANCH};
    }
}

struct transfers *transfers_new(const GArray *callers)
{
    struct transfers *transfers = g_new(struct transfers, 1);
    numbering_init(&transfers->callers, sizeof(const struct code *));
    numbering_init(&transfers->doors, sizeof(struct doors));
    for (guint i = 0; i < callers->len; i++) {
        const struct code *code = g_array_index(callers, struct point, i).code;
        *(const struct code **)numbering_at(&transfers->callers, (uintptr_t)code) = code;
    }
    transfers->entries = g_new(struct entry, count_entries(transfers));
    for (uint32_t caller = 0; caller < transfers->callers.count; caller++)
        note_entries(transfers, caller_at(transfers, caller));
    return transfers;
}

void transfers_free(struct transfers *transfers)
{
    if (!transfers)
        return;
    numbering_clear(&transfers->callers);
    numbering_clear(&transfers->doors);
    g_free(transfers->entries);
    g_free(transfers);
}

static struct doors doors_of(const struct transfers *transfers, const struct function *function)
{
    uint32_t number = numbering_find(&transfers->doors, (uintptr_t)function);
    return number == NUMBERING_NONE ? (struct doors){0}
                                    : *(struct doors *)numbering_value(&transfers->doors, number);
}

static const struct function *destination(struct point point)
{
    return code_destination(point.image, point.code, point.index);
}

static float chance_of_branching(const struct code *code, const struct insn *insn)
{
    if (insn_target(insn) < code->function->start || insn_target(insn) >= code->function->end)
        return chance_of_cold_part;
    return insn_target(insn) <= insn->address ? 0.8F : 0.4F;
}

float transfers_chance_within(const struct code *code, uint32_t from, uint32_t to)
{
    const struct insn *insn = &code->insns[from];
    if (insn->flow == FLOW_NEXT)
        return 1;
    if (insn->flow != FLOW_BRANCH || insn_target(insn) == insn->address + insn->length)
        return 1.0F / (float)code_successors(code, from).count;
    float chance = chance_of_branching(code, insn);
    return code->insns[to].address == insn_target(insn) ? chance : 1 - chance;
}

static void visit_returns(const struct transfers *transfers, struct point call,
                          void (*visit)(struct arrival, void *), void *context)
{
    /* The calls of other functions are not among those that share the returns. */
    const struct function *callee = destination(call);
    if (!callee || numbering_find(&transfers->callers, (uintptr_t)call.code) == NUMBERING_NONE)
        return;
    const struct code *code = code_of(call.image, callee);
    float chance = (1 - chance_of_unknown_caller) / (float)doors_of(transfers, callee).call_count;
    for (uint32_t i = 0; i < code->return_count; i++)
        visit((struct arrival){{call.image, code, code->returns[i]}, chance}, context);
}

void transfers_into(const struct transfers *transfers, struct point point,
                    void (*visit)(struct arrival arrival, void *context), void *context)
{
    struct index_list before = code_predecessors(point.code, point.index);
    for (uint32_t i = 0; i < before.count; i++) {
        struct point from = {point.image, point.code, index_at(before, i)};
        if (point_insn(from)->flow == FLOW_CALL)
            visit_returns(transfers, from, visit, context);
        else
            visit((struct arrival){from,
                                   transfers_chance_within(point.code, from.index, point.index)},
                  context);
    }

    struct doors doors = doors_of(transfers, point.code->function);
    enum door door = point.index ? DOOR_SIDE : DOOR_FRONT;
    for (uint32_t i = 0; i < doors.entry_counts[door]; i++) {
        struct entry entry = transfers->entries[doors.first_entries[door] + i];
        if (point.code->function->start + entry.offset == point_insn(point)->address)
            visit((struct arrival){{point.image, entry.code, entry.index},
                                   entry.is_conditional ? chance_of_cold_part : 1},
                  context);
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

float transfers_chance_of_leaving(const struct transfers *transfers, struct point point)
{
    const struct insn *insn = point_insn(point);
    if (insn->flow == FLOW_RETURN)
        return doors_of(transfers, point.code->function).call_count ? chance_of_unknown_caller : 1;
    if (insn->flow == FLOW_CALL)
        return destination(point) && !is_stub(point.image, destination(point)) ? 0 : 1;
    return code_successors(point.code, point.index).count || destination(point) ? 0 : 1;
}
