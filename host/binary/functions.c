/* Symbols and unwind entries divide the code into blocks at once. A block is divided further only
 * when an address in it is asked for, since that takes decoding. */
#include "host/binary/functions.h"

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
    GArray **parts; /* for each block: NULL, or ranges whose values index `records` */
    GPtrArray *records;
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
    ranges_flatten(functions->blocks);
}

static void find_blocks(struct functions *functions, const GArray *unwind)
{
    const GArray *unnamed[] = {functions->binary->code, unwind};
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

static void free_record(void *data)
{
    struct function_record *record = data;
    g_free(record->name);
    g_free(record);
}

struct functions *functions_read(const struct elf_file *binary, const struct elf_file *debug)
{
    g_autoptr(GArray) unwind = unwind_ranges(binary);
    struct functions *functions = g_new(struct functions, 1);
    *functions = (struct functions){.binary = binary,
                                    .symbols = symbols_read(binary, debug, unwind),
                                    .blocks = ranges_new(),
                                    .records = g_ptr_array_new_with_free_func(free_record)};
    functions->may_embed_regions = uses_icc_openmp(functions->symbols);
    find_blocks(functions, unwind);
    functions->parts = g_new0(GArray *, functions->blocks->len);
    return functions;
}

void functions_free(struct functions *functions)
{
    if (!functions)
        return;
    for (guint i = 0; i < functions->blocks->len; i++)
        g_clear_pointer(&functions->parts[i], g_array_unref);
    g_free(functions->parts);
    g_ptr_array_unref(functions->records);
    g_array_unref(functions->blocks);
    g_array_unref(functions->symbols);
    g_free(functions);
}

/* The last start of an instruction at or before `limit`. */
static uint64_t boundary_before(const struct functions *functions, uint64_t limit)
{
    for (uint64_t at = limit - RESYNC_BYTES;;) {
        struct insn insn;
        decoder_decode(functions->binary->isa, elf_file_at(functions->binary, at), at, &insn);
        if (insn.length > limit - at)
            return at;
        at += insn.length;
    }
}

static void add_parts(struct functions *functions, GArray *parts, const struct range *range,
                      struct function_record record)
{
    for (uint64_t start = range->start, end; start < range->end; start = end) {
        end = range->end - start > IMAGE_FUNCTION_BYTES_MAX
                  ? boundary_before(functions, start + IMAGE_FUNCTION_BYTES_MAX)
                  : range->end;
        record.function = (struct function){start, end};
        ranges_add(parts, start, end, functions->records->len);
        g_ptr_array_add(functions->records, g_memdup2(&record, sizeof record));
    }
}

static void add_regions(struct functions *functions, GArray *parts, const struct range *block,
                        struct function_record record)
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
        add_parts(functions, parts, piece, record);
    }
}

static GArray *divide_block(struct functions *functions, const struct range *block)
{
    struct function_record record = {.entry = block->start};
    if (block->value >= functions->first_symbol)
        record.symbol = &g_array_index(functions->symbols, struct symbol,
                                       block->value - functions->first_symbol);
    GArray *parts = ranges_new();
    if (functions->may_embed_regions && block->end - block->start <= IMAGE_FUNCTION_BYTES_MAX)
        add_regions(functions, parts, block, record);
    else
        add_parts(functions, parts, block, record);
    return parts;
}

struct function_record *functions_find(struct functions *functions, uint64_t address)
{
    const struct range *block = ranges_find(functions->blocks, address);
    if (!block)
        return NULL;
    GArray **parts = &functions->parts[block - (const struct range *)functions->blocks->data];
    if (!*parts)
        *parts = divide_block(functions, block);
    return g_ptr_array_index(functions->records, ranges_find(*parts, address)->value);
}
