#include "host/binary/listing.h"

#include "host/binary/knc_loops.h"

/* Marks the offset of each instruction that direct flow from the entry reaches. These are certain,
 * where a sweep from end to end can be thrown out of step by a jump table. */
static bool *find_reached(enum isa isa, struct span bytes, uint64_t start)
{
    bool *reached = g_new0(bool, bytes.size);
    g_autoptr(GArray) pending = g_array_new(false, true, sizeof(uint64_t));
    for (g_array_set_size(pending, 1); pending->len > 0;) {
        uint64_t offset = g_array_index(pending, uint64_t, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        while (offset < bytes.size && !reached[offset]) {
            struct insn insn;
            decoder_outline(isa, span_from(bytes, offset), start + offset, &insn);
            reached[offset] = true;
            uint64_t target = insn.target - start;
            if (insn.target)
                g_array_append_val(pending, target);
            if (!falls_through(&insn))
                break;
            offset += insn.length;
        }
    }
    return reached;
}

/* The bytes that the instruction at `offset` may take: an uncertain one yields to certain ones. */
static struct span room_at(struct span bytes, const bool *reached, size_t offset)
{
    enum { INSN_BYTES_MAX = 15 };
    struct span room = span_first(span_from(bytes, offset), INSN_BYTES_MAX);
    if (!reached || reached[offset])
        return room;
    const bool *next = memchr(reached + offset, true, room.size);
    return next ? span_first(room, next - (reached + offset)) : room;
}

/* `reached` may be NULL. */
static struct listing *sweep(enum isa isa, struct span bytes, uint64_t start, const bool *reached,
                             enum listing_detail detail)
{
    /* KNC's loops are told by their mask registers. */
    bool needs_operands = detail == LISTING_FULL || isa == ISA_K1OM;
    struct listing *listing = g_new0(struct listing, 1);
    listing->insns = g_new(struct insn, bytes.size);
    listing->roles = g_malloc(bytes.size);
    for (size_t offset = 0; offset < bytes.size;) {
        struct insn *insn = &listing->insns[listing->count];
        listing->roles[listing->count] = (needs_operands ? decoder_decode : decoder_outline)(
            isa, room_at(bytes, reached, offset), start + offset, insn);
        insn->site = listing->count++;
        offset += insn->length;
    }
    listing->insns = g_renew(struct insn, listing->insns, listing->count);
    return listing;
}

static bool branches_hit_instructions(const struct listing *listing)
{
    for (uint32_t i = 0; i < listing->count; i++) {
        uint64_t target = listing->insns[i].target;
        int64_t index = target ? listing_find(listing->insns, listing->count, target) : -1;
        if (index >= 0 && listing->insns[index].address != target)
            return false;
    }
    return true;
}

struct listing *listing_read(const struct elf_file *file, const struct function *function,
                             enum listing_detail detail)
{
    struct span bytes = elf_file_range(file, function->start, function->end);
    struct listing *listing = sweep(file->isa, bytes, function->start, NULL, detail);
    if (!branches_hit_instructions(listing)) {
        listing_free(listing);
        g_autofree bool *reached = find_reached(file->isa, bytes, function->start);
        listing = sweep(file->isa, bytes, function->start, reached, detail);
    }
    if (file->isa == ISA_K1OM)
        knc_loops_merge(listing);
    return listing;
}

void listing_free(struct listing *listing)
{
    if (!listing)
        return;
    g_free(listing->insns);
    g_free(listing->roles);
    g_free(listing);
}

static int compare_address(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct insn *insn = element;
    return address < insn->address ? -1 : address - insn->address >= insn->length;
}

int64_t listing_find(const struct insn *insns, uint32_t count, uint64_t address)
{
    const struct insn *found =
        count ? bsearch(&address, insns, count, sizeof *insns, compare_address) : NULL;
    return found ? found - insns : -1;
}
