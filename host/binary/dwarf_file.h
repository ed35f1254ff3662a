/* Hands the debug sections of a file to libdw, inflated. */
#pragma once

#include <elfutils/libdw.h>

#include "host/binary/elf_file.h"

struct dwarf_file {
    Dwarf *dwarf; /* NULL if the file has none that can be read */
    Elf *elf;
    void *copy;
};

/* What its compressed sections will take. 0 also if that is past the limit, so they are not read.
 */
uint64_t dwarf_file_inflated_size(const struct elf_file *source);

/* Borrows the source. */
struct dwarf_file dwarf_file_open(const struct elf_file *source);

/* The smallest file that libdw accepts. Every reference into it fails. */
struct dwarf_file dwarf_file_placeholder(void);

/* Also takes one that is all 0. */
void dwarf_file_close(struct dwarf_file *file);
