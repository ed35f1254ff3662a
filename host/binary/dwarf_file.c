/* libdw would inflate every debug section, with zlib and one after another. So where any is
 * compressed, it gets a new ELF file with only those that hold scopes and lines. */
#include "host/binary/dwarf_file.h"

#include <libdeflate.h>
#include <zstd.h>

#include "host/base/parallel.h"

enum { COMPRESSION_NONE, COMPRESSION_ZLIB, COMPRESSION_ZSTD }; /* as in the ELF standard */

/* The largest first, for the threads. */
static const char *const section_names[] = {
    ".debug_info",   ".debug_line",     ".debug_str",  ".debug_abbrev",      ".debug_types",
    ".debug_ranges", ".debug_rnglists", ".debug_addr", ".debug_str_offsets", ".debug_line_str"};

enum { PART_COUNT = G_N_ELEMENTS(section_names), FIRST_PART = 2, NAME_ROOM = 32 };

struct part {
    const struct section *section; /* NULL if the file lacks it */
    uint32_t compression;
    uint64_t header_size, size; /* the size is the inflated one */
};

struct parts {
    const struct elf_file *source;
    struct part all[PART_COUNT];
    bool is_compressed, is_past_limit;
    uint64_t inflated_size;
    uint8_t *copy;
};

/* What the new file starts with. Its sections are none, the names, and the parts. */
struct front {
    Elf64_Ehdr header;
    Elf64_Shdr sections[FIRST_PART + PART_COUNT];
    char names[FIRST_PART + PART_COUNT][NAME_ROOM];
};

static struct part find_part(const struct elf_file *source, const char *name)
{
    g_autofree char *old_name = g_strconcat(".z", name + 1, NULL);
    const struct section *plain = elf_file_section(source, name);
    struct part part = {plain ?: elf_file_section(source, old_name)};
    if (!part.section || (plain && !(plain->header.sh_flags & SHF_COMPRESSED)))
        return (struct part){plain, .size = plain ? plain->size : 0};

    struct span header = elf_file_section_bytes(source, part.section, sizeof(Elf64_Chdr));
    uint32_t first_word = span_take(&header, 4);
    if (plain) {
        header = span_from(header, 4);
        return (struct part){plain, first_word, sizeof(Elf64_Chdr), span_take(&header, 8)};
    }
    uint64_t size = span_take(&header, 8); /* after "ZLIB" */
    return (struct part){part.section, COMPRESSION_ZLIB, 12, GUINT64_SWAP_LE_BE(size)};
}

static bool has_compressed_section(const struct elf_file *source)
{
    for (guint i = 0; i < source->sections->len; i++) {
        const struct section *section = &g_array_index(source->sections, struct section, i);
        if ((section->header.sh_flags & SHF_COMPRESSED) || strncmp(section->name, ".z", 2) == 0)
            return true;
    }
    return false;
}

static struct parts find_parts(const struct elf_file *source)
{
    struct parts parts = {source, .is_compressed = has_compressed_section(source)};
    uint64_t room = (uint64_t)source->view.size * IMAGE_INFLATION_MAX;
    for (int i = 0; i < PART_COUNT; i++) {
        struct part part = parts.all[i] = find_part(source, section_names[i]);
        parts.is_past_limit |= part.size > room - parts.inflated_size;
        parts.inflated_size += parts.is_past_limit ? 0 : part.size;
    }
    return parts;
}

uint64_t dwarf_file_inflated_size(const struct elf_file *source)
{
    struct parts parts = find_parts(source);
    return parts.is_compressed && !parts.is_past_limit ? parts.inflated_size : 0;
}

static bool inflate_to(uint8_t *out, const struct part *part, struct span packed)
{
    if (part->compression == COMPRESSION_ZSTD)
        return ZSTD_decompress(out, part->size, packed.data, packed.size) == part->size;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool is_whole = inflater && part->compression == COMPRESSION_ZLIB &&
                    libdeflate_zlib_decompress(inflater, packed.data, packed.size, out, part->size,
                                               NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_whole;
}

static void copy_part(size_t index, void *context)
{
    const struct parts *parts = context;
    const struct part *part = &parts->all[index];
    Elf64_Shdr *header = &((struct front *)parts->copy)->sections[FIRST_PART + index];
    struct span stored =
        span_from(elf_file_contents(parts->source, part->section), part->header_size);
    uint8_t *out = parts->copy + header->sh_offset;
    if (stored.data && !part->header_size)
        memcpy(out, stored.data, stored.size);
    else if (!stored.data || !inflate_to(out, part, stored))
        header->sh_type = SHT_NOBITS;
}

/* Leaves the sections' bytes to the caller. Returns the size of the file. */
static size_t lay_out(struct parts *parts)
{
    struct front front = {.header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                                                 ELFDATA2LSB, EV_CURRENT},
                                     .e_version = EV_CURRENT,
                                     .e_shoff = offsetof(struct front, sections),
                                     .e_shentsize = sizeof(Elf64_Shdr),
                                     .e_shnum = G_N_ELEMENTS(front.sections),
                                     .e_shstrndx = 1},
                          .sections[1] = {.sh_type = SHT_STRTAB,
                                          .sh_offset = offsetof(struct front, names),
                                          .sh_size = sizeof front.names}};
    size_t size = sizeof front;
    for (int i = 0; i < PART_COUNT; size += parts->all[i++].size) {
        g_strlcpy(front.names[FIRST_PART + i], section_names[i], NAME_ROOM);
        front.sections[FIRST_PART + i] = (Elf64_Shdr){.sh_name = (FIRST_PART + i) * NAME_ROOM,
                                                      .sh_type = SHT_PROGBITS,
                                                      .sh_offset = size,
                                                      .sh_size = parts->all[i].size};
    }
    parts->copy = memcpy(g_malloc(size + 1), &front, sizeof front);
    parts->copy[size] = 0;
    return size;
}

static struct dwarf_file begin(const void *bytes, size_t size, void *copy)
{
    Elf *elf = elf_memory((char *)bytes, size);
    return (struct dwarf_file){dwarf_begin_elf(elf, DWARF_C_READ, NULL), elf, copy};
}

struct dwarf_file dwarf_file_open(const struct elf_file *source)
{
    struct parts parts = find_parts(source);
    if (parts.is_past_limit)
        return (struct dwarf_file){0};
    /* libdw reads a string up to its terminator, even past the end of the file. */
    if (!parts.is_compressed && !source->view.data[source->view.size - 1]) {
        for (int i = 0; i < PART_COUNT; i++)
            elf_file_contents(source, parts.all[i].section);
        return begin(source->view.data, source->view.size, NULL);
    }
    size_t size = lay_out(&parts);
    parallel_for(PART_COUNT, copy_part, &parts);
    return begin(parts.copy, size, parts.copy);
}

struct dwarf_file dwarf_file_placeholder(void)
{
    struct parts parts = {.all[0].size = 1};
    size_t size = lay_out(&parts);
    parts.copy[size - 1] = 0;
    struct dwarf_file file = begin(parts.copy, size, parts.copy);
    g_assert(file.dwarf);
    return file;
}

void dwarf_file_close(struct dwarf_file *file)
{
    dwarf_end(file->dwarf);
    elf_end(file->elf);
    g_free(file->copy);
}
