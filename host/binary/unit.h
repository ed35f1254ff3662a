/* Source places and names within one compilation unit. Each table is read on first use. */
#pragma once

#include "host/binary/image.h"
#include "host/binary/names.h"
#include "host/binary/scopes.h"

struct unit;

/* Borrows `limits`. */
struct unit *unit_new(const Dwarf_Die *root, struct scope_limits *limits);
void unit_free(struct unit *unit);

/* As image_place_at and image_function_place. */
struct source_place unit_place_at(struct unit *unit, uint64_t address);
struct source_place unit_function_place(struct unit *unit, uint64_t start);

struct name_context unit_name_context(struct unit *unit);

/* The name of the function whose source holds the clang OpenMP region at `start`, or NULL.
 * Free with g_free. */
char *unit_region_parent(struct unit *unit, uint64_t start);
