#include "host/binary/callers.h"

#include "host/base/numbering.h"
#include "host/base/parallel.h"
#include "host/base/sorting.h"
#include "host/binary/image_private.h"
#include "host/binary/ranges.h"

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

enum { UNCONDITIONAL_OPCODES = 2, SHORT_REACH = 128, SLICE = 1 << 20 };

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

struct search {
    const struct image *image;
    struct numbering starts; /* unsigned: how many branches lead there */
    GArray *slices; /* struct range: where branches may start; the value is the bytes after */
    GArray **found; /* struct branch, for each slice */
};

static void search_slice(size_t index, void *context)
{
    const struct search *search = context;
    const struct range *slice = &g_array_index(search->slices, struct range, index);
    struct span all =
        elf_file_at(search->image->binary, slice->start, slice->end - slice->start + slice->value);
    GArray *found = search->found[index] = g_array_new(false, false, sizeof(struct branch));
    for (const struct opcode *opcode = opcodes; opcode < opcodes + UNCONDITIONAL_OPCODES;
         opcode++) {
        struct branch branch;
        for (struct span bytes = all;
             take_branch(&bytes, slice->start + all.size, opcode, &branch);)
            if (numbering_find(&search->starts, branch.target) != NUMBERING_NONE)
                g_array_append_val(found, branch);
    }
}

static GArray *slice_code(const GArray *code)
{
    GArray *slices = ranges_new();
    for (guint i = 0; i < code->len; i++) {
        const struct range *range = &g_array_index(code, struct range, i);
        for (uint64_t start = range->start, end; start < range->end; start = end) {
            end = start + MIN(range->end - start, SLICE);
            ranges_add(slices, start, end, MIN(range->end - end, sizeof(int32_t)));
        }
    }
    return slices;
}

GPtrArray *callers_find(struct image *image, const GPtrArray *callees, unsigned most)
{
    g_autoptr(GArray) slices = slice_code(image->binary->code);
    g_autofree GArray **found = g_new(GArray *, slices->len);
    struct search search = {image, .slices = slices, .found = found};
    numbering_init(&search.starts, sizeof(unsigned));
    for (guint i = 0; i < callees->len; i++)
        numbering_add(&search.starts, ((const struct function *)callees->pdata[i])->start);
    parallel_for(slices->len, search_slice, &search);

    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(struct branch));
    for (guint i = 0; i < slices->len; i++) {
        g_array_append_vals(branches, found[i]->data, found[i]->len);
        g_array_unref(found[i]);
    }
    struct branch *all = (struct branch *)branches->data;
    sort_by_key(all, branches->len, sizeof *all);
    for (guint i = 0; i < branches->len; i++)
        ++*(unsigned *)numbering_at(&search.starts, all[i].target);

    GPtrArray *callers = g_ptr_array_new();
    for (guint i = 0; i < branches->len; i++)
        if (*(unsigned *)numbering_at(&search.starts, all[i].target) <= most)
            g_ptr_array_add(callers, (void *)image_function_at(image, all[i].address));
    numbering_clear(&search.starts);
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
