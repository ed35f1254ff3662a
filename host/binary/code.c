#include "host/binary/code.h"

#include "host/base/once.h"
#include "host/binary/flow_graph.h"
#include "host/binary/image_private.h"

const struct function *code_destination(struct image *image, const struct code *code,
                                        uint32_t index)
{
    const struct insn *insn = &code->insns[index];
    uint64_t target = insn_target(insn);
    bool stays =
        insn->flow != FLOW_CALL && target >= code->function->start && target < code->function->end;
    return target && !stays ? image_function_at(image, target) : NULL;
}

static void find_ways_out(struct image *image, const struct listing *listing, struct code *code)
{
    struct departure *departures = g_new(struct departure, listing->transfer_count);
    uint32_t *returns = g_new(uint32_t, listing->transfer_count);
    for (uint32_t i = 0; i < listing->transfer_count; i++) {
        uint32_t index = listing->transfers[i];
        const struct function *destination = code_destination(image, code, index);
        const struct insn *insn = &code->insns[index];
        if (destination)
            departures[code->departure_count++] = (struct departure){
                destination, index, insn_target(insn) - destination->start, insn->flow};
        if (insn->flow == FLOW_RETURN)
            returns[code->return_count++] = index;
    }
    code->departures = g_renew(struct departure, departures, code->departure_count);
    code->returns = g_renew(uint32_t, returns, code->return_count);
}

static struct code *decode(struct image *image, const struct function *function)
{
    AUTO(listing) *listing = listing_read(image->binary, function);
    struct code *code = g_new(struct code, 1);
    *code = (struct code){function, listing->insns, listing->count};
    flow_graph_build(listing, code);
    find_ways_out(image, listing, code);
    listing->insns = NULL;
    return code;
}

const struct code *code_of(struct image *image, const struct function *function)
{
    struct function_record *record = (struct function_record *)function;
    return ONCE(&record->code, decode(image, function), code_free);
}

void code_free(struct code *code)
{
    if (!code)
        return;
    g_free((void *)code->insns);
    g_free((void *)code->blocks);
    g_free((void *)code->neighbours);
    g_free((void *)code->departures);
    g_free((void *)code->returns);
    g_free(code->loops);
    g_free(code);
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

char *code_format(struct image *image, const struct insn *insn)
{
    struct span bytes = elf_file_at(image->binary, insn->address, insn->length);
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
