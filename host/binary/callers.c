#include "host/binary/callers.h"

#include "host/base/numbering.h"
#include "host/base/sorting.h"
#include "host/binary/image_private.h"
#include "host/binary/ranges.h"
#include "host/binary/slices.h"

/* The opcodes that a distance of four bytes follows. */
static const struct opcode {
    uint8_t size, first_byte;
    uint8_t last_mask, last_bits;
} opcodes[] = {
    {1, 0xe8},             /* call */
    {1, 0xe9},             /* jmp */
    {2, 0x0f, 0xf0, 0x80}, /* conditional */
    {2, 0xc7, 0xff, 0xf8}, /* xbegin */
};

enum { UNCONDITIONAL_OPCODES = 2, SHORT_REACH = 128 };

struct branch {
    uint64_t address, target;
};

/* Takes bytes that look like a branch, and all before them, off the front. They end at `end`. */
static inline bool take_branch(struct span *bytes, uint64_t end, const struct opcode *opcode,
                               struct branch *branch)
{
    int32_t distance;
    size_t size = opcode->size + sizeof distance;
    while (bytes->size >= size) {
        const uint8_t *at = memchr(bytes->data, opcode->first_byte, bytes->size - size + 1);
        if (!at)
            break;
        *bytes = span_from(*bytes, at + 1 - bytes->data);
        if ((at[opcode->size - 1] & opcode->last_mask) != opcode->last_bits)
            continue;
        memcpy(&distance, at + opcode->size, sizeof distance);
        branch->address = end - bytes->size - 1;
        branch->target = branch->address + size + distance;
        return true;
    }
    return false;
}

static void find_branches_to(struct span all, uint64_t address, GArray *found, const void *starts)
{
    for (const struct opcode *opcode = opcodes; opcode < opcodes + UNCONDITIONAL_OPCODES;
         opcode++) {
        struct branch branch;
        for (struct span bytes = all; take_branch(&bytes, address + all.size, opcode, &branch);)
            if (numbering_find(starts, branch.target) != NUMBERING_NONE)
                g_array_append_val(found, branch);
    }
}

GPtrArray *callers_find(struct image *image, const GPtrArray *callees, unsigned most)
{
    struct numbering starts; /* unsigned: how many branches lead there */
    numbering_init(&starts, sizeof(unsigned));
    for (guint i = 0; i < callees->len; i++)
        numbering_add(&starts, ((const struct function *)callees->pdata[i])->start);
    g_autoptr(GArray) branches = slices_search(
        image->binary, &(struct slice_search){find_branches_to, &starts, sizeof(struct branch),
                                              1 + sizeof(int32_t)});
    struct branch *all = (struct branch *)branches->data;
    sort_by_key(all, branches->len, sizeof *all);
    for (guint i = 0; i < branches->len; i++)
        ++*(unsigned *)numbering_at(&starts, all[i].target);

    GPtrArray *callers = g_ptr_array_new();
    for (guint i = 0; i < branches->len; i++)
        if (*(unsigned *)numbering_at(&starts, all[i].target) <= most)
            g_ptr_array_add(callers, (void *)image_function_at(image, all[i].address));
    numbering_clear(&starts);
    return callers;
}

bool callers_may_include(const struct image *image, const struct function *function,
                         const GArray *targets)
{
    if (image_isa(image) == ISA_K1OM) /* it has further kinds of jump */
        return true;
    if (ranges_overlap(targets, function->start - MIN(function->start, SHORT_REACH),
                       function->end + SHORT_REACH))
        return true;
    struct span all = elf_file_at(image->binary, function->start, function->end - function->start);
    for (const struct opcode *opcode = opcodes; opcode < opcodes + G_N_ELEMENTS(opcodes);
         opcode++) {
        struct branch branch;
        for (struct span bytes = all; take_branch(&bytes, function->end, opcode, &branch);)
            if (ranges_find(targets, branch.target))
                return true;
    }
    return false;
}
