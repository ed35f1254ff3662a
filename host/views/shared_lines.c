#include "host/views/shared_lines.h"

#include <inttypes.h>

#include "host/profile/wording.h"

enum { NEGLIGIBLE_PART = 200, NAMED_LIMIT = 2 };

/* Data among code decodes as instructions too, but nothing leads to those. */
static bool *find_reachable(const struct code *code)
{
    bool *is_reached = g_new0(bool, code->count + 1);
    g_autofree uint32_t *queue = g_new0(uint32_t, code->count + 1);
    is_reached[0] = true;
    for (uint32_t next = 0, count = code->count > 0; next < count; next++) {
        struct index_list after = code_successors(code, queue[next]);
        for (uint32_t i = 0; i < after.count; i++)
            if (!is_reached[index_at(after, i)])
                is_reached[queue[count++] = index_at(after, i)] = true;
    }
    return is_reached;
}

static const bool *reachable_in(GHashTable *known, const struct code *code)
{
    bool *is_reached = g_hash_table_lookup(known, code);
    if (!is_reached)
        g_hash_table_insert(known, (void *)code, is_reached = find_reachable(code));
    return is_reached;
}

/* `user` is known to be code. Of the rest, only what has a name is: a gap may be all data. */
static bool is_code(struct image *image, const struct function *user, uint64_t address,
                    GHashTable *known)
{
    const struct function *function = image_function_at(image, address);
    if (!function || (function != user && !image_function_name(image, function)))
        return false;
    const struct code *code = code_of(image, function);
    int64_t index = code_find(code, address);
    return index >= 0 && reachable_in(known, code)[index];
}

static bool shares_line(const struct spot *user, uint64_t datum, GHashTable *known)
{
    if (!datum || is_code(user->image, user->function, datum, known))
        return false; /* the address of a function */
    uint64_t line = datum - datum % CACHE_LINE_SIZE;
    for (uint64_t address = line; address < line + CACHE_LINE_SIZE; address++)
        if (is_code(user->image, user->function, address, known))
            return true;
    return false;
}

static unsigned search_function(struct spot user, unsigned found, GHashTable *known,
                                struct table *table)
{
    for (uint32_t index = 0; index < user.code->count; index++) {
        const struct insn *insn = &user.code->insns[index];
        if (!insn_data_address(insn) || !reachable_in(known, user.code)[index] ||
            !shares_line(&user, insn_data_address(insn), known) || ++found > NAMED_LIMIT)
            continue;
        user.address = insn->address;
        g_autofree char *place = wording_spot(&user);
        table_remark(table, REMARK_FINDING,
                     "The data at 0x%" PRIx64 ", used at %s, shares a cache line with code. On a "
                     "card, that is where a miss can be promoted: give it a line of its own.",
                     insn_data_address(insn), place);
    }
    return found;
}

void shared_lines_describe(const struct profile *profile, const struct costs *sites,
                           struct table *table)
{
    g_autoptr(GHashTable) searched = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    unsigned found = 0;
    for (guint row = 0; row < sites->rows->len; row++) {
        const struct cost *cost = costs_row(sites, row);
        struct spot user = cost->spot;
        if (!user.function ||
            MAX(cost->attributed, cost->raw.events) <= profile->total.events / NEGLIGIBLE_PART ||
            !g_hash_table_add(searched, (void *)user.function))
            continue;
        user.code = code_of(user.image, user.function);
        user.has_address = true;
        found = search_function(user, found, known, table);
    }
    table_fact(table, "data_in_code_lines", cell_count(found), false);
}
