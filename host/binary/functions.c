/* Symbols and unwind entries divide the code into blocks at once. A block is divided further only
 * when an address in it is asked for, since that takes decoding. */
#include "host/binary/functions.h"

#include "host/base/once.h"
#include "host/binary/ranges.h"
#include "host/binary/regions.h"
#include "host/binary/unwind.h"

/* x86 decoding that starts at a wrong byte falls into step within a few instructions. */
enum { RESYNC_BYTES = 1024 };

struct functions {
    const struct elf_file *binary;
    bool may_embed_regions;
    GArray *symbols;
    GArray *blocks; /* flattened; a value below `first_symbol` stands for no symbol */
    uint32_t first_symbol;
    struct division **divisions; /* for each block; NULL until it is asked for */

    /* For each step of 2^step_bits bytes from the first block: the first block that ends after it
     */
    uint32_t *steps;
    uint64_t step_count;
    unsigned step_bits;
};

/* The functions of a block, in order. */
struct division {
    guint count;
    struct function_record records[];
};

static void add_block(struct functions *functions, uint64_t start, uint64_t size, uint32_t value)
{
    const struct range *code = ranges_find(functions->binary->code, start);
    if (code)
        ranges_add(functions->blocks, start, start + MIN(size, code->end - start), value);
}

/* A symbol without a size names the rest of its block, unless a symbol with a size holds it. */
static void add_labels(struct functions *functions)
{
    g_autoptr(GArray) labels = ranges_new();
    for (guint i = 0; i < functions->symbols->len; i++) {
        const struct symbol *symbol = &g_array_index(functions->symbols, struct symbol, i);
        const struct range *block =
            symbol->size == 0 ? ranges_find(functions->blocks, symbol->start) : NULL;
        if (block && block->value < functions->first_symbol)
            ranges_add(labels, symbol->start, block->end, functions->first_symbol + i);
    }
    g_array_append_vals(functions->blocks, labels->data, labels->len);
    if (labels->len)
        ranges_flatten(functions->blocks);
}

static void find_blocks(struct functions *functions, const GArray *unwind)
{
    const GArray *unnamed[] = {functions->binary->code, unwind};
    functions->blocks = g_array_sized_new(false, false, sizeof(struct range),
                                          unnamed[0]->len + unwind->len + functions->symbols->len);
    for (size_t layer = 0; layer < G_N_ELEMENTS(unnamed); layer++) {
        for (guint i = 0; i < unnamed[layer]->len; i++) {
            const struct range *range = &g_array_index(unnamed[layer], struct range, i);
            add_block(functions, range->start, range->end - range->start,
                      functions->first_symbol++);
        }
    }
    for (guint i = 0; i < functions->symbols->len; i++) {
        const struct symbol *symbol = &g_array_index(functions->symbols, struct symbol, i);
        add_block(functions, symbol->start, symbol->size, functions->first_symbol + i);
    }
    ranges_flatten(functions->blocks);
    add_labels(functions);
}

/* clang shares ICC's OpenMP runtime, but never calls this function of it. */
static bool uses_icc_openmp(const GArray *symbols)
{
    for (guint i = 0; i < symbols->len; i++)
        if (strcmp(g_array_index(symbols, struct symbol, i).name, "__kmpc_ok_to_fork") == 0)
            return true;
    return false;
}

/* A search among all the blocks of a large program would miss the cache at every turn. */
static void index_blocks(struct functions *functions)
{
    const struct range *blocks = (const struct range *)functions->blocks->data;
    guint count = functions->blocks->len, block = 0;
    if (!count)
        return;
    uint64_t last_offset = blocks[count - 1].end - 1 - blocks[0].start;
    functions->step_bits = MIN(g_bit_storage(last_offset / count) + 1, 63);
    functions->step_count = (last_offset >> functions->step_bits) + 1;
    functions->steps = g_new(uint32_t, functions->step_count + 1);
    for (uint64_t step = 0; step < functions->step_count; step++) {
        while (blocks[block].end - blocks[0].start <= step << functions->step_bits)
            block++;
        functions->steps[step] = block;
    }
    functions->steps[functions->step_count] = count - 1;
}

struct functions *functions_read(const struct elf_file *binary, const struct elf_file *debug)
{
    g_autoptr(GArray) unwind = unwind_ranges(binary);
    struct functions *functions = g_new(struct functions, 1);
    *functions = (struct functions){
        .binary = binary,
        .symbols = symbols_read(binary, debug, unwind),
    };
    functions->may_embed_regions = uses_icc_openmp(functions->symbols);
    find_blocks(functions, unwind);
    index_blocks(functions);
    functions->divisions = g_new0(struct division *, functions->blocks->len);
    return functions;
}

static void free_division(struct division *division)
{
    for (guint i = 0; division && i < division->count; i++) {
        g_free(division->records[i].name);
        code_free(division->records[i].code);
    }
    g_free(division);
}

void functions_free(struct functions *functions)
{
    if (!functions)
        return;
    for (guint i = 0; i < functions->blocks->len; i++)
        free_division(functions->divisions[i]);
    g_free(functions->divisions);
    g_free(functions->steps);
    g_array_unref(functions->blocks);
    g_array_unref(functions->symbols);
    g_free(functions);
}

/* The last start of an instruction at or before `limit`. */
static uint64_t boundary_before(const struct functions *functions, uint64_t limit)
{
    for (uint64_t at = limit - RESYNC_BYTES;;) {
        struct insn insn;
        decoder_decode(functions->binary->isa, elf_file_at(functions->binary, at, INSN_BYTES_MAX),
                       at, &insn);
        if (insn.length > limit - at)
            return at;
        at += insn.length;
    }
}

static void add_parts(const struct functions *functions, struct division **division,
                      const struct range *range, struct function_record record)
{
    for (uint64_t start = range->start, end; start < range->end; start = end) {
        end = range->end - start > IMAGE_FUNCTION_BYTES_MAX
                  ? boundary_before(functions, start + IMAGE_FUNCTION_BYTES_MAX)
                  : range->end;
        record.function = (struct function){start, end};
        guint count = *division ? (*division)->count : 0;
        *division = g_realloc(*division, sizeof **division + (count + 1) * sizeof record);
        (*division)->records[count] = record;
        (*division)->count = count + 1;
    }
}

static void add_regions(const struct functions *functions, struct division **division,
                        const struct range *block, struct function_record record)
{
    struct function whole = {block->start, block->end};
    AUTO(listing) *listing = listing_read(functions->binary, &whole);
    g_autoptr(GArray) pieces = regions_find(listing);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < pieces->len; i++) {
        const struct range *piece = &g_array_index(pieces, struct range, i);
        void *key = GUINT_TO_POINTER(piece->value);
        if (!g_hash_table_contains(numbers, key))
            g_hash_table_insert(numbers, key, GUINT_TO_POINTER(g_hash_table_size(numbers)));
        record.region = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        record.entry = block->start + piece->value;
        add_parts(functions, division, piece, record);
    }
}

static struct division *divide_block(const struct functions *functions, const struct range *block)
{
    struct function_record record = {.entry = block->start};
    if (block->value >= functions->first_symbol)
        record.symbol = &g_array_index(functions->symbols, struct symbol,
                                       block->value - functions->first_symbol);
    struct division *division = NULL;
    if (functions->may_embed_regions && block->end - block->start <= IMAGE_FUNCTION_BYTES_MAX)
        add_regions(functions, &division, block, record);
    else
        add_parts(functions, &division, block, record);
    return division;
}

static const struct range *block_at(const struct functions *functions, uint64_t address)
{
    const struct range *blocks = (const struct range *)functions->blocks->data;
    uint64_t step = functions->step_count ? (address - blocks[0].start) >> functions->step_bits : 0;
    if (step >= functions->step_count)
        return NULL;
    const uint32_t *first = &functions->steps[step];
    return ranges_find_among(blocks + first[0], first[1] - first[0] + 1, address);
}

struct function_record *functions_find(struct functions *functions, uint64_t address)
{
    const struct range *block = block_at(functions, address);
    if (!block)
        return NULL;
    struct division **slot =
        &functions->divisions[block - (const struct range *)functions->blocks->data];
    struct division *division = ONCE(slot, divide_block(functions, block), free_division);
    struct function_record *found = division->records;
    for (guint count = division->count; count > 1; count -= count / 2)
        found += found[count / 2].function.start <= address ? count / 2 : 0;
    return found;
}
