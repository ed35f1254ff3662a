/* Only what a site depends on is looked at. Each instruction that defines such a value, and each
 * place where paths meet, is a node. Nodes start with no value, and are weakened until all agree
 * with their inputs, so an index that a loop advances keeps its distances. */
#include "host/binary/lane_flow.h"

#include "host/base/numbering.h"
#include "host/binary/image_private.h"
#include "host/binary/side_entries.h"
#include "host/binary/stack_frame.h"

enum {
    UNKNOWN_NODE = 0,
    LONGEST_WALK = 64, /* a node every so many instructions lets later walks stop early */
    STEPS_PER_INSN = 256,
    NODE_LIMIT = 1 << 20,
};

enum node_kind { NODE_DEFINITION, NODE_MEETING, NODE_SITE_ENTRY };

/* A register, or with a `slot_size` the stack slot at `offset` from it. */
struct home {
    int reg;
    unsigned slot_size;
    int32_t offset;
};

struct node {
    enum node_kind kind;
    uint32_t index;
    struct home home;
    unsigned size;
    uint32_t first_input, input_count;
    uint32_t last_use; /* plus 1 */
    bool has_value, is_pending;
    struct lanes value;
};

struct input {
    uint32_t node, user;
    uint32_t earlier_use; /* of the same node, plus 1 */
};

struct lane_flow {
    struct image *image;
    const struct code *code;
    bool *is_side_entry;
    struct stack_frame frame;
    struct numbering nodes;
    GArray *inputs;
    int64_t steps_left;
};

static struct node *node_at(const struct lane_flow *flow, uint32_t number)
{
    return numbering_value(&flow->nodes, number);
}

static const struct input *input_at(const struct lane_flow *flow, uint32_t number)
{
    return &g_array_index(flow->inputs, struct input, number);
}

struct lane_flow *lane_flow_new(struct image *image, const struct code *code)
{
    struct lane_flow *flow = g_new(struct lane_flow, 1);
    *flow = (struct lane_flow){image,
                               code,
                               side_entries_find(image, code),
                               stack_frame_of(image, code),
                               .inputs = g_array_new(false, false, sizeof(struct input)),
                               .steps_left = (int64_t)STEPS_PER_INSN * code->count};
    numbering_init(&flow->nodes, sizeof(struct node));
    ((struct node *)numbering_at(&flow->nodes, UINT64_MAX))->has_value = true;
    return flow;
}

void lane_flow_free(struct lane_flow *flow)
{
    if (!flow)
        return;
    g_free(flow->is_side_entry);
    numbering_clear(&flow->nodes);
    g_array_unref(flow->inputs);
    g_free(flow);
}

static uint32_t find_node(struct lane_flow *flow, enum node_kind kind, uint32_t index,
                          struct home home, unsigned size)
{
    uint64_t key = (uint64_t)index << 40 | (uint64_t)((uint32_t)home.offset & 0xffffff) << 16 |
                   home.slot_size << 9 | home.reg << 3 | kind << 1 | (size > LANES_WORD_SIZE);
    uint32_t count = flow->nodes.count;
    if (count == NODE_LIMIT)
        return UNKNOWN_NODE;
    uint32_t number = numbering_add(&flow->nodes, key);
    if (number == count)
        *node_at(flow, number) = (struct node){kind, index, home, size};
    return number;
}

static enum effect effect_on(const struct lane_flow *flow, const struct insn *insn,
                             struct home home)
{
    if (home.slot_size)
        return stack_frame_effect(&flow->frame, insn, home.reg, home.offset, home.slot_size);
    if (insn->flow == FLOW_CALL && !(REGISTERS_KEPT_BY_CALLS >> home.reg & 1))
        return EFFECT_SPOILS;
    return insn_registers(insn)->writes >> home.reg & 1 ? EFFECT_DEFINES : EFFECT_NONE;
}

static bool is_meeting(const struct lane_flow *flow, uint32_t index)
{
    return code_predecessors(flow->code, index).count != 1 || flow->is_side_entry[index] ||
           index % LONGEST_WALK == 0;
}

static uint32_t node_after(struct lane_flow *flow, uint32_t index, struct home home, unsigned size)
{
    for (; flow->steps_left-- > 0; index = index_at(code_predecessors(flow->code, index), 0)) {
        enum effect effect = effect_on(flow, &flow->code->insns[index], home);
        if (effect == EFFECT_SPOILS)
            break;
        if (effect == EFFECT_DEFINES || is_meeting(flow, index))
            return find_node(flow, effect == EFFECT_DEFINES ? NODE_DEFINITION : NODE_MEETING, index,
                             home, size);
    }
    return UNKNOWN_NODE;
}

static uint32_t node_before(struct lane_flow *flow, uint32_t index, struct home home, unsigned size)
{
    return is_meeting(flow, index)
               ? find_node(flow, NODE_MEETING, index, home, size)
               : node_after(flow, index_at(code_predecessors(flow->code, index), 0), home, size);
}

static bool is_slot(const struct lane_flow *flow, const struct operand *operand)
{
    const int64_t largest_frame = 1 << 23; /* what a node's key holds */
    return operand->kind == OPERAND_MEMORY && stack_frame_is_base(&flow->frame, operand->reg) &&
           operand->size && operand->size <= sizeof(uint32_t[LANES_WORDS]) &&
           (int64_t)operand->number > -largest_frame && (int64_t)operand->number < largest_frame;
}

/* For memory other than the stack, the node of its base register. */
static uint32_t node_of_operand(struct lane_flow *flow, uint32_t index,
                                const struct operand *operand, unsigned size)
{
    struct home home = {operand->reg};
    if (is_slot(flow, operand))
        home = (struct home){operand->reg, operand->size, (int32_t)operand->number};
    else if (operand->kind == OPERAND_MEMORY)
        size = sizeof(uint64_t);
    else if (operand->kind != OPERAND_REGISTER)
        return UNKNOWN_NODE;
    return operand->reg == NO_REGISTER ? UNKNOWN_NODE : node_before(flow, index, home, size);
}

static void add_input(struct lane_flow *flow, uint32_t user, uint32_t number)
{
    struct input input = {number, user, node_at(flow, number)->last_use};
    g_array_append_val(flow->inputs, input);
    node_at(flow, number)->last_use = flow->inputs->len;
    node_at(flow, user)->input_count++;
}

static struct operation definition_of(const struct lane_flow *flow, const struct node *node)
{
    struct operation operation = operation_of(flow->image, &flow->code->insns[node->index]);
    bool is_target = operation.target.reg == node->home.reg &&
                     (operation.target.kind == OPERAND_REGISTER) == !node->home.slot_size;
    return is_target && operation.kind != OPERATION_UNKNOWN ? operation : (struct operation){0};
}

static void find_inputs(struct lane_flow *flow, uint32_t number)
{
    node_at(flow, number)->first_input = flow->inputs->len;
    struct node node = *node_at(flow, number);
    if (node.kind == NODE_DEFINITION) {
        struct operation operation = definition_of(flow, &node);
        for (int i = 0; i < OPERATION_SOURCE_LIMIT; i++) {
            unsigned size = operation_source_size(&operation, i, node.size);
            add_input(flow, number, node_of_operand(flow, node.index, &operation.sources[i], size));
        }
        return;
    }
    struct index_list before = code_predecessors(flow->code, node.index);
    if (!node.index || !before.count || flow->is_side_entry[node.index]) {
        add_input(flow, number, UNKNOWN_NODE);
        return;
    }
    for (uint32_t i = 0; i < before.count; i++) {
        const struct insn *insn = &flow->code->insns[index_at(before, i)];
        bool repeats_gather = index_at(before, i) > node.index && insn->site == node.index;
        if (node.kind != NODE_SITE_ENTRY || !repeats_gather)
            add_input(flow, number, node_after(flow, index_at(before, i), node.home, node.size));
    }
}

static struct lanes value_of_operand(const struct lane_flow *flow, const struct operand *operand,
                                     const struct lanes *input, unsigned size)
{
    struct lanes value = {0};
    if (operand->kind == OPERAND_NONE)
        return value;
    if (operand->kind == OPERAND_CONSTANT) {
        value = lanes_repeat(operand->number, size);
    } else if (operand->kind == OPERAND_REGISTER || is_slot(flow, operand)) {
        value = *input;
    } else if (operand->kind == OPERAND_MEMORY && operand->size <= sizeof value.words &&
               (operand->reg == NO_REGISTER || (input->is_exact && lanes_knows(input, 8, 0)))) {
        struct span bytes = elf_file_constants(
            flow->image->binary, operand->number + lanes_get(input, 8, 0), operand->size);
        if (bytes.size && bytes.size >= operand->size)
            value = lanes_of_bytes(bytes.data, operand->size);
    }
    return lanes_pick(&value, size, operand->picks);
}

static bool weaken(struct node *node, const struct lanes *value)
{
    if (node->has_value)
        return lanes_join(&node->value, value, node->size);
    node->value = *value;
    return node->has_value = true;
}

/* Returns whether its value changed. */
static bool evaluate(const struct lane_flow *flow, struct node *node)
{
    bool has_changed = false;
    struct lanes sources[OPERATION_SOURCE_LIMIT] = {0};
    for (uint32_t i = 0; i < node->input_count; i++) {
        const struct node *input = node_at(flow, input_at(flow, node->first_input + i)->node);
        if (node->kind != NODE_DEFINITION)
            has_changed |= input->has_value && weaken(node, &input->value);
        else if (input->has_value)
            sources[i] = input->value;
        else
            return false;
    }
    if (node->kind != NODE_DEFINITION)
        return has_changed;
    struct operation operation = definition_of(flow, node);
    for (int i = 0; i < OPERATION_SOURCE_LIMIT; i++)
        sources[i] = value_of_operand(flow, &operation.sources[i], &sources[i],
                                      operation_source_size(&operation, i, node->size));
    struct lanes result = operation_apply(&operation, node->size, sources);
    return weaken(node, &result);
}

/* Earlier nodes are settled, and never depend on later ones. */
static void settle(struct lane_flow *flow, uint32_t first)
{
    GQueue pending = G_QUEUE_INIT;
    for (uint32_t number = first; number < flow->nodes.count; number++) {
        find_inputs(flow, number);
        node_at(flow, number)->is_pending = true;
        g_queue_push_head(&pending, GUINT_TO_POINTER(number));
    }
    while (pending.length) {
        struct node *node = node_at(flow, GPOINTER_TO_UINT(g_queue_pop_head(&pending)));
        node->is_pending = false;
        if (!evaluate(flow, node))
            continue;
        for (uint32_t use = node->last_use; use; use = input_at(flow, use - 1)->earlier_use) {
            uint32_t user = input_at(flow, use - 1)->user;
            if (!node_at(flow, user)->is_pending)
                g_queue_push_tail(&pending, GUINT_TO_POINTER(user));
            node_at(flow, user)->is_pending = true;
        }
    }
}

struct lanes lane_flow_at_site(struct lane_flow *flow, uint32_t site, int reg, unsigned size)
{
    uint32_t first = flow->nodes.count;
    uint32_t number = find_node(flow, NODE_SITE_ENTRY, site, (struct home){reg}, size);
    settle(flow, first);
    return node_at(flow, number)->value;
}
