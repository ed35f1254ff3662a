#include "host/binary/code.h"

#include "host/binary/flow_graph.h"
#include "host/binary/image_private.h"

struct code_record {
    struct code code; /* first, so that it leads back to the record */
    struct flow_graph *graph;
};

static void free_record(void *data)
{
    struct code_record *record = data;
    g_free((void *)record->code.insns);
    flow_graph_free(record->graph);
    g_free(record);
}

const struct code *code_of(struct image *image, const struct function *function)
{
    if (!image->codes)
        image->codes = g_hash_table_new_full(NULL, NULL, NULL, free_record);
    struct code_record *record = g_hash_table_lookup(image->codes, function);
    if (!record) {
        AUTO(listing) *listing = listing_read(image->binary, function, LISTING_FULL);
        record = g_new(struct code_record, 1);
        record->graph = flow_graph_build(listing);
        record->code = (struct code){function, g_steal_pointer(&listing->insns), listing->count};
        g_hash_table_insert(image->codes, (void *)function, record);
    }
    return &record->code;
}

int64_t code_find(const struct code *code, uint64_t address)
{
    int64_t index = listing_find(code->insns, code->count, address);
    return index >= 0 && code->insns[index].address == address ? index : -1;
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
