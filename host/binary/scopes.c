#include "host/binary/scopes.h"

#include <dwarf.h>

#include "host/binary/image.h"

struct walk {
    struct scopes *scopes;
    struct scope_limits *limits;
    const void *last_entry;
};

/* What lies around an entry. */
struct surroundings {
    struct range function; /* the extent of the outermost function with code; may be empty */
    uint32_t call;
    unsigned depth;
};

const char *die_string(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

uint64_t die_number(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0 ? value : 0;
}

static bool holds(const struct range *range, uint64_t address)
{
    return range && address >= range->start && address < range->end;
}

struct range scopes_add_ranges(GArray *ranges, Dwarf_Die *die, uint32_t value,
                               const struct range *function, struct scope_limits *limits)
{
    struct range extent = {.start = UINT64_MAX};
    Dwarf_Addr base = 0;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0;
         limits->budget > 0 && (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        limits->budget--;
        /* ICC states a base address, and then gives absolute addresses all the same. */
        if (function && base == function->start && !holds(function, start) &&
            holds(function, start - base)) {
            start -= base;
            end -= base;
        }
        if (start == 0 || start >= end || !ranges_find(limits->code, start))
            continue;
        ranges_add(ranges, start, end, value);
        extent.start = MIN(extent.start, start);
        extent.end = MAX(extent.end, end);
    }
    return extent;
}

static uint32_t add_scope(struct scopes *scopes, const Dwarf_Die *die, uint32_t caller)
{
    struct scope scope = {*die, caller};
    g_array_append_val(scopes->all, scope);
    return scopes->all->len - 1;
}

static void add_function(struct walk *walk, Dwarf_Die *die, struct surroundings *around)
{
    struct scopes *scopes = walk->scopes;
    uint32_t index = add_scope(scopes, die, NO_SCOPE);
    guint before = scopes->functions->len;
    struct range extent =
        scopes_add_ranges(scopes->functions, die, index, &around->function, walk->limits);
    around->call = NO_SCOPE;
    /* Only ICC's OpenMP regions lie inside another function, and their ranges are often wrong. */
    if (holds(&around->function, extent.start) && dwarf_hasattr(die, DW_AT_artificial))
        g_array_set_size(scopes->functions, before);
    else
        around->function = extent;

    if (dwarf_hasattr(die, DW_AT_main_subprogram) ||
        (dwarf_hasattr(die, DW_AT_calling_convention) &&
         die_number(die, DW_AT_calling_convention) == DW_CC_program))
        scopes->program = dwarf_diename(die);
}

static void walk_children(struct walk *walk, Dwarf_Die *parent, // NOLINT(misc-no-recursion)
                          struct surroundings outer)
{
    Dwarf_Die die;
    if (++outer.depth > IMAGE_SCOPE_DEPTH_MAX || dwarf_child(parent, &die) != 0)
        return;
    do {
        /* A damaged sibling link could have entries visited again and again. */
        if ((const void *)die.addr <= walk->last_entry)
            return;
        walk->last_entry = die.addr;

        struct surroundings around = outer;
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram && !dwarf_hasattr(&die, DW_AT_declaration))
            add_function(walk, &die, &around);
        if (tag == DW_TAG_inlined_subroutine) {
            around.call = add_scope(walk->scopes, &die, outer.call);
            scopes_add_ranges(walk->scopes->calls, &die, around.call, &around.function,
                              walk->limits);
        }
        walk_children(walk, &die, around);
    } while (dwarf_siblingof(&die, &die) == 0);
}

struct scopes *scopes_read(Dwarf_Die *root, struct scope_limits *limits)
{
    struct scopes *scopes = g_new(struct scopes, 1);
    *scopes = (struct scopes){.all = g_array_new(false, false, sizeof(struct scope)),
                              .functions = ranges_new(),
                              .calls = ranges_new()};
    struct walk walk = {scopes, limits, root->addr};
    walk_children(&walk, root, (struct surroundings){.call = NO_SCOPE});
    /* An entry comes after those around it, so the highest index is the innermost. */
    ranges_flatten(scopes->functions);
    ranges_flatten(scopes->calls);
    return scopes;
}

void scopes_free(struct scopes *scopes)
{
    if (!scopes)
        return;
    g_array_unref(scopes->all);
    g_array_unref(scopes->functions);
    g_array_unref(scopes->calls);
    g_free(scopes);
}

struct scope *scopes_find(const struct scopes *scopes, const GArray *ranges, uint64_t address)
{
    const struct range *range = ranges_find(ranges, address);
    return range ? &g_array_index(scopes->all, struct scope, range->value) : NULL;
}

struct scope *scopes_caller(const struct scopes *scopes, const struct scope *scope)
{
    if (scope->caller == NO_SCOPE)
        return NULL;
    return &g_array_index(scopes->all, struct scope, scope->caller);
}
