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
            decoder_decode(isa, span_from(bytes, offset), start + offset, &insn);
            reached[offset] = true;
            uint64_t target = insn_target(&insn) - start;
            if (insn_target(&insn))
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
    struct span room = span_from(bytes, offset);
    if (!reached || reached[offset])
        return room;
    const bool *next = memchr(reached + offset, true, MIN(room.size, INSN_BYTES_MAX));
    return next ? span_first(room, next - (reached + offset)) : room;
}

/* `reached` may be NULL. */
static struct listing *sweep(enum isa isa, struct span bytes, uint64_t start, const bool *reached)
{
    struct listing listing = {.insns = g_new(struct insn, bytes.size),
                              .roles = g_malloc(bytes.size),
                              .holders = g_new(uint32_t, bytes.size + INSN_BYTES_MAX + 1),
                              .transfers = g_new(uint32_t, bytes.size),
                              .extent = {start, start + bytes.size}};
    for (size_t offset = 0; offset < bytes.size;) {
        uint32_t index = listing.count++;
        struct insn *insn = &listing.insns[index];
        listing.roles[index] =
            decoder_decode(isa, room_at(bytes, reached, offset), start + offset, insn);
        insn->site = index;
        /* These write more than they keep, which spares branches; the next turn overwrites it. */
        for (int i = 0; i <= INSN_BYTES_MAX; i++)
            listing.holders[offset + i] = index;
        listing.transfers[listing.transfer_count] = index;
        listing.transfer_count += insn->flow != FLOW_NEXT;
        offset += insn->length;
    }
    listing.insns = g_renew(struct insn, listing.insns, listing.count);
    return g_memdup2(&listing, sizeof listing);
}

static bool branches_hit_instructions(const struct listing *listing)
{
    for (uint32_t i = 0; i < listing->transfer_count; i++) {
        uint64_t target = insn_target(&listing->insns[listing->transfers[i]]);
        int64_t index = target ? listing_holder(listing, target) : -1;
        if (index >= 0 && listing->insns[index].address != target)
            return false;
    }
    return true;
}

struct listing *listing_read(const struct elf_file *file, const struct function *function)
{
    struct span bytes = elf_file_at(file, function->start, function->end - function->start);
    struct listing *listing = sweep(file->isa, bytes, function->start, NULL);
    if (!branches_hit_instructions(listing)) {
        listing_free(listing);
        g_autofree bool *reached = find_reached(file->isa, bytes, function->start);
        listing = sweep(file->isa, bytes, function->start, reached);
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
    g_free(listing->holders);
    g_free(listing->transfers);
    g_free(listing);
}
