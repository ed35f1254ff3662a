/* The functions and inlined calls of a compilation unit, indexed by address in one pass. */
#pragma once

#include <elfutils/libdw.h>

#include "host/binary/ranges.h"

/* Shared by all the units of an image. */
struct scope_limits {
    const GArray *code; /* ranges that start elsewhere belong to code that the linker dropped */
    uint64_t budget;    /* ranges left to read: damaged entries can all share one long list */
};

#define NO_SCOPE UINT32_MAX

struct scope {
    Dwarf_Die die;
    uint32_t caller; /* for an inlined call: the inlined call around it, or NO_SCOPE */
};

/* The values of the flattened ranges index `all`. */
struct scopes {
    GArray *all;         /* struct scope: every inlined call, and every function with a body */
    GArray *functions;   /* the innermost function */
    GArray *calls;       /* the innermost inlined call */
    const char *program; /* the name of the Fortran main program, or NULL */
};

struct scopes *scopes_read(Dwarf_Die *root, struct scope_limits *limits);
void scopes_free(struct scopes *scopes);

/* The scope that `ranges` gives for an address, or NULL. */
struct scope *scopes_find(const struct scopes *scopes, const GArray *ranges, uint64_t address);
struct scope *scopes_caller(const struct scopes *scopes, const struct scope *scope);

/* Adds an entry's ranges, and gives their extent. `function` is the extent of the function around
 * the entry, or NULL. */
struct range scopes_add_ranges(GArray *ranges, Dwarf_Die *die, uint32_t value,
                               const struct range *function, struct scope_limits *limits);

/* An attribute of an entry or of its origin; NULL or 0 if there is none. */
const char *die_string(Dwarf_Die *die, unsigned name);
uint64_t die_number(Dwarf_Die *die, unsigned name);
