#include "host/binary/code.h"

#include "host/base/parallel.h"
#include "host/binary/flow_graph.h"
#include "host/binary/image_private.h"

struct code_record {
    struct code code; /* first, so that it leads back to the record */
    const struct elf_file *file;
    struct flow_graph *graph;
};

static void free_record(void *data)
{
    struct code_record *record = data;
    g_free((void *)record->code.insns);
    flow_graph_free(record->graph);
    g_free(record);
}

/* Gives a new record to the caller to decode, or NULL if the function has one. */
static struct code_record *add_record(struct image *image, const struct function *function)
{
    if (!image->codes)
        image->codes = g_hash_table_new_full(NULL, NULL, NULL, free_record);
    if (g_hash_table_contains(image->codes, function))
        return NULL;
    struct code_record *record = g_new(struct code_record, 1);
    *record = (struct code_record){.code.function = function, .file = image->binary};
    g_hash_table_insert(image->codes, (void *)function, record);
    return record;
}

static void decode(size_t index, void *records)
{
    struct code_record *record = ((struct code_record **)records)[index];
    AUTO(listing) *listing = listing_read(record->file, record->code.function);
    record->graph = flow_graph_build(listing);
    record->code.insns = g_steal_pointer(&listing->insns);
    record->code.count = listing->count;
}

const struct code *code_of(struct image *image, const struct function *function)
{
    struct code_record *record = add_record(image, function);
    if (record)
        decode(0, &record);
    return g_hash_table_lookup(image->codes, function);
}

void code_prepare(const struct code_request *requests, size_t count)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        const struct code_request *request = &requests[i];
        struct code_record *record =
            request->function ? add_record(request->image, request->function) : NULL;
        if (record)
            g_ptr_array_add(records, record);
    }
    parallel_for(records->len, decode, records->pdata);
}

int64_t code_find(const struct code *code, uint64_t address)
{
    if (!code->count)
        return -1;
    /* Unlike bsearch, this has no branch to mispredict. */
    const struct insn *found = code->insns;
    for (uint32_t count = code->count; count > 1; count -= count / 2)
        found += found[count / 2].address <= address ? count / 2 : 0;
    return found->address == address ? found - code->insns : -1;
}

struct index_list code_successors(const struct code *code, uint32_t index)
{
    return adjacency_list(&((const struct code_record *)code)->graph->successors, index);
}

struct index_list code_predecessors(const struct code *code, uint32_t index)
{
    return adjacency_list(&((const struct code_record *)code)->graph->predecessors, index);
}

char *code_format(struct image *image, const struct insn *insn)
{
    struct span bytes = span_first(elf_file_at(image->binary, insn->address), insn->length);
    return decoder_format(image_isa(image), bytes, insn->address);
}

const char *site_kind_name(enum site_kind kind)
{
    static const char *const names[SITE_KIND_COUNT] = {
        [SITE_GATHER] = "gather",        [SITE_SCATTER] = "scatter",
        [SITE_PREFETCH] = "prefetch",    [SITE_LOAD] = "load",
        [SITE_STORE] = "store",          [SITE_OTHER] = "other",
        [SITE_UNRESOLVED] = "unresolved"};
    return names[kind];
}
