/* Bounds-checked access to the segments and sections of an ELF file in memory. */
#pragma once

#include <gelf.h>

#include "host/binary/image.h"
#include "host/binary/span.h"

struct section {
    const char *name;
    GElf_Shdr header;
    size_t size; /* of what the file holds of it, which may be compressed */
};

struct elf_file {
    struct lazy_bytes *content; /* each function below makes the part that it gives */
    struct span view;           /* of all the content, made or not */
    Elf *elf;
    GElf_Ehdr header;
    enum isa isa;
    GArray *segments; /* GElf_Phdr */
    GArray *sections; /* struct section, by section number */
    GArray *code;     /* flattened ranges: executable sections, else executable segments */
};

/* Accepts any 64-bit little-endian ELF file. */
struct elf_file *elf_file_open(GBytes *bytes, GError **error);

/* The same. It takes the bytes over, and leaves NULL in their place. */
struct elf_file *elf_file_open_lazy(struct lazy_bytes **bytes, GError **error);
void elf_file_free(struct elf_file *file);
DEFINE_AUTO(elf_file)

/* For a part that may be missing or damaged: NULL if it is. */
struct elf_file *elf_file_try(GBytes *bytes);

/* NULL unless the section exists and has contents. */
const struct section *elf_file_section(const struct elf_file *file, const char *name);
const GElf_Phdr *elf_file_segment(const struct elf_file *file, uint32_t type);
bool elf_file_has_dwarf(const struct elf_file *file);

/* Each of these gives less than `size` where the file or the segment ends. They are thread-safe. */
struct span elf_file_section_bytes(const struct elf_file *file, const struct section *section,
                                   uint64_t size);
struct span elf_file_at(const struct elf_file *file, uint64_t address, uint64_t size);

/* As elf_file_at, but empty where the program could write. */
struct span elf_file_constants(const struct elf_file *file, uint64_t address, uint64_t size);

/* As elf_file_at, for bytes that are read only once. Free `*copy` with g_free. */
struct span elf_file_borrow(const struct elf_file *file, uint64_t address, uint64_t size,
                            void **copy);

/* All of a section, which may be NULL. */
static inline struct span elf_file_contents(const struct elf_file *file,
                                            const struct section *section)
{
    return section ? elf_file_section_bytes(file, section, section->size) : (struct span){0};
}

/* The value of a DT_ tag, or 0. */
uint64_t elf_file_dynamic(const struct elf_file *file, int64_t tag);

/* Bytes of this file as a table for the gelf_get functions. NULL if there are none. */
Elf_Data *elf_file_table(const struct elf_file *file, struct span bytes, Elf_Type type);
