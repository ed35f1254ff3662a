/* Opens an image's DWARF on first use, and finds the compilation unit of an address. */
#pragma once

#include "host/binary/elf_file.h"
#include "host/binary/unit.h"

struct debug_info;

/* Borrows its arguments. `supplement` may be NULL. `code` holds the binary's ranges of code. */
struct debug_info *debug_info_new(const struct elf_file *file, const struct elf_file *supplement,
                                  const GArray *code);
void debug_info_free(struct debug_info *info);

/* NULL if no unit covers the address. */
struct unit *debug_info_unit_at(struct debug_info *info, uint64_t address);

/* As image_inflated_size. */
uint64_t debug_info_inflated_size(const struct debug_info *info);
