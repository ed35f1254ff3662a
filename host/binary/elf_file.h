/* Bounds-checked access to the segments and sections of an ELF file in memory. */
#pragma once

#include <gelf.h>

#include "host/binary/image.h"
#include "host/binary/span.h"

struct section {
    const char *name;
    GElf_Shdr header;
    struct span bytes; /* as stored, so perhaps compressed */
};

struct elf_file {
    GBytes *bytes;
    Elf *elf;
    GElf_Ehdr header;
    enum isa isa;
    GArray *segments; /* GElf_Phdr */
    GArray *sections; /* struct section, by section number */
    GArray *code;     /* flattened ranges: executable sections, else executable segments */
};

/* Accepts any 64-bit little-endian ELF file. */
struct elf_file *elf_file_open(GBytes *bytes, GError **error);
void elf_file_free(struct elf_file *file);
DEFINE_AUTO(elf_file)

/* For a part that may be missing or damaged: NULL if it is. */
struct elf_file *elf_file_try(GBytes *bytes);

/* NULL unless the section exists and has contents. */
const struct section *elf_file_section(const struct elf_file *file, const char *name);
const GElf_Phdr *elf_file_segment(const struct elf_file *file, uint32_t type);
bool elf_file_has_dwarf(const struct elf_file *file);

/* From a virtual address to the end of its segment. */
struct span elf_file_at(const struct elf_file *file, uint64_t address);

/* The same, but no further than `end`. */
struct span elf_file_range(const struct elf_file *file, uint64_t start, uint64_t end);

/* As elf_file_at, but empty where the program could write. */
struct span elf_file_constants(const struct elf_file *file, uint64_t address);

/* The value of a DT_ tag, or 0. */
uint64_t elf_file_dynamic(const struct elf_file *file, int64_t tag);

/* Bytes of this file as a table for the gelf_get functions. NULL if there are none. */
Elf_Data *elf_file_table(const struct elf_file *file, struct span bytes, Elf_Type type);
