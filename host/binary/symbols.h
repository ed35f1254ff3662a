/* The symbols that name code, from the symbol tables and the procedure linkage table. */
#pragma once

#include "host/binary/elf_file.h"

struct symbol {
    uint64_t start, size; /* hand-written assembly often leaves the size 0 */
    const char *name;     /* as in the file */
    uint8_t binding;
    bool is_stub; /* a PLT entry that leads to `name` */
};

/* An array of struct symbol in address order, one for each address, which the caller frees.
 * `debug` may be NULL. `unwind` locates the PLT of a file without section headers. */
GArray *symbols_read(const struct elf_file *binary, const struct elf_file *debug,
                     const GArray *unwind);
