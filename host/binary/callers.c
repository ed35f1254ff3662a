#include "host/binary/callers.h"

#include "host/base/numbering.h"
#include "host/base/order.h"
#include "host/binary/image_private.h"
#include "host/binary/ranges.h"

enum { CALL_OPCODE = 0xe8, JUMP_OPCODE = 0xe9, BRANCH_SIZE = 5 };

struct branch {
    uint64_t address;
    uint32_t callee;
};

static void find_branches(const struct image *image, const struct range *code, uint8_t opcode,
                          struct numbering *callees, GArray *branches)
{
    struct span bytes = elf_file_range(image->binary, code->start, code->end);
    if (bytes.size < BRANCH_SIZE)
        return;
    const uint8_t *end = bytes.data + bytes.size - BRANCH_SIZE + 1;
    for (const uint8_t *at = bytes.data; (at = memchr(at, opcode, end - at)); at++) {
        int32_t distance;
        memcpy(&distance, at + 1, sizeof distance);
        uint64_t address = code->start + (at - bytes.data);
        struct branch branch = {address, numbering_find(callees, address + BRANCH_SIZE + distance)};
        if (branch.callee != NUMBERING_NONE) {
            g_array_append_val(branches, branch);
            ++*(unsigned *)numbering_value(callees, branch.callee);
        }
    }
}

static int compare_branches(const void *left, const void *right)
{
    return ORDER(((const struct branch *)left)->address, ((const struct branch *)right)->address);
}

GPtrArray *callers_find(struct image *image, const GPtrArray *callees, unsigned most)
{
    struct numbering starts;
    numbering_init(&starts, sizeof(unsigned));
    for (guint i = 0; i < callees->len; i++)
        numbering_add(&starts, ((const struct function *)callees->pdata[i])->start);
    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(struct branch));
    const GArray *code = image->binary->code;
    for (guint i = 0; i < code->len; i++)
        for (int opcode = CALL_OPCODE; opcode <= JUMP_OPCODE; opcode++)
            find_branches(image, &g_array_index(code, struct range, i), opcode, &starts, branches);
    g_array_sort(branches, compare_branches);

    GPtrArray *callers = g_ptr_array_new();
    for (guint i = 0; i < branches->len; i++) {
        const struct branch *branch = &g_array_index(branches, struct branch, i);
        if (*(unsigned *)numbering_value(&starts, branch->callee) <= most)
            g_ptr_array_add(callers, (void *)image_function_at(image, branch->address));
    }
    numbering_clear(&starts);
    return callers;
}
