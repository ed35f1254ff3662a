#include "host/binary/elf_file.h"

#include "host/base/error.h"
#include "host/binary/ranges.h"

/* Only where the bytes are; they may not have been made yet. */
static struct span locate(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    return span_first(span_from(file->view, offset), size);
}

static struct span made(const struct elf_file *file, struct span located)
{
    if (located.size)
        lazy_bytes_need(file->content, located.data - file->view.data, located.size);
    return located;
}

static struct span file_span(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    return made(file, locate(file, offset, size));
}

static struct span locate_address(const struct elf_file *file, uint64_t address, uint64_t size,
                                  unsigned barred_flags)
{
    for (guint i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        if (segment->p_type == PT_LOAD && !(segment->p_flags & barred_flags) &&
            address - segment->p_vaddr < segment->p_filesz)
            return span_first(span_from(locate(file, segment->p_offset, segment->p_filesz),
                                        address - segment->p_vaddr),
                              size);
    }
    return (struct span){0};
}

/* libelf reads them straight from the memory. A count of 0 or PN_XNUM is given elsewhere. */
static void make_header_tables(const struct elf_file *file)
{
    Elf64_Ehdr header;
    memcpy(&header, file->view.data, sizeof header);
    file_span(file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    file_span(file, header.e_shoff,
              header.e_shnum || !header.e_shoff ? header.e_shnum * sizeof(Elf64_Shdr) : UINT64_MAX);
}

static bool check_identity(struct span bytes, GError **error)
{
    if (bytes.size < SELFMAG || memcmp(bytes.data, ELFMAG, SELFMAG) != 0)
        return error_fail(error, "not an ELF file");
    if (bytes.size > EI_CLASS && bytes.data[EI_CLASS] == ELFCLASS32)
        return error_fail(error, "a 32-bit ELF file; only x86-64 and k1om are supported");
    if (bytes.size < sizeof(Elf64_Ehdr))
        return error_fail(error, "a damaged ELF file: it ends inside its header");
    if (bytes.data[EI_DATA] == ELFDATA2MSB)
        return error_fail(error, "a big-endian ELF file; only x86-64 and k1om are supported");
    return true;
}

static bool read_segments(struct elf_file *file, GError **error)
{
    size_t count = 0;
    if (elf_getphdrnum(file->elf, &count) != 0)
        return true;
    if (count > IMAGE_SEGMENTS_MAX)
        return error_fail(error, "an ELF file with %zu segments; the limit is %d", count,
                          IMAGE_SEGMENTS_MAX);
    GElf_Phdr segment;
    for (size_t i = 0; i < count && gelf_getphdr(file->elf, i, &segment); i++)
        g_array_append_val(file->segments, segment);
    return true;
}

static void read_sections(struct elf_file *file)
{
    struct section section = {0};
    for (size_t i = 0; gelf_getshdr(elf_getscn(file->elf, i), &section.header); i++) {
        uint64_t size = section.header.sh_type == SHT_NOBITS ? 0 : section.header.sh_size;
        section.size = locate(file, section.header.sh_offset, size).size;
        g_array_append_val(file->sections, section);
    }

    /* Not elf_strptr: that would inflate a string table which claims to be compressed. */
    struct section *sections = (struct section *)file->sections->data;
    struct span names = {0};
    size_t index;
    if (elf_getshdrstrndx(file->elf, &index) == 0 && index < file->sections->len)
        names = span_terminated(elf_file_contents(file, &sections[index]));
    for (guint i = 0; i < file->sections->len; i++)
        sections[i].name = span_string(names, sections[i].header.sh_name);
}

/* The budget keeps headers that map the same bytes many times from multiplying the work. */
static void add_code(struct elf_file *file, uint64_t address, uint64_t size, size_t *budget)
{
    size_t present = locate_address(file, address, MIN(size, *budget), 0).size;
    *budget -= present;
    ranges_add(file->code, address, address + present, file->code->len);
}

static void find_code(struct elf_file *file)
{
    size_t budget = file->view.size;
    for (guint i = 0; i < file->sections->len; i++) {
        const struct section *section = &g_array_index(file->sections, struct section, i);
        if ((section->header.sh_flags & SHF_EXECINSTR) && (section->header.sh_flags & SHF_ALLOC))
            add_code(file, section->header.sh_addr, section->size, &budget);
    }
    bool has_sections = file->code->len > 0;
    for (guint i = 0; !has_sections && i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            add_code(file, segment->p_vaddr, segment->p_filesz, &budget);
    }
    ranges_flatten(file->code);
}

struct elf_file *elf_file_open(GBytes *bytes, GError **error)
{
    return elf_file_open_lazy(&(struct lazy_bytes *){lazy_bytes_of(bytes)}, error);
}

struct elf_file *elf_file_open_lazy(struct lazy_bytes **bytes, GError **error)
{
    AUTO(elf_file) *file = g_new0(struct elf_file, 1);
    file->content = g_steal_pointer(bytes);
    file->view.data = g_bytes_get_data(lazy_bytes_view(file->content), &file->view.size);
    file->segments = g_array_new(false, false, sizeof(GElf_Phdr));
    file->sections = g_array_new(false, false, sizeof(struct section));
    file->code = ranges_new();
    if (!check_identity(file_span(file, 0, sizeof(Elf64_Ehdr)), error))
        return NULL;
    make_header_tables(file);
    elf_version(EV_CURRENT);
    file->elf = elf_memory((char *)file->view.data, file->view.size);
    if (!gelf_getehdr(file->elf, &file->header)) {
        (void)error_fail(error, "a damaged ELF file: its header is invalid");
        return NULL;
    }
    if (!read_segments(file, error))
        return NULL;
    file->isa = file->header.e_machine == EM_K10M ? ISA_K1OM : ISA_X86_64;
    read_sections(file);
    find_code(file);
    return g_steal_pointer(&file);
}

struct elf_file *elf_file_try(GBytes *bytes)
{
    return bytes ? elf_file_open(bytes, NULL) : NULL;
}

void elf_file_free(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    g_array_unref(file->segments);
    g_array_unref(file->sections);
    g_array_unref(file->code);
    lazy_bytes_free(file->content);
    g_free(file);
}

const struct section *elf_file_section(const struct elf_file *file, const char *name)
{
    for (guint i = 0; i < file->sections->len; i++) {
        const struct section *section = &g_array_index(file->sections, struct section, i);
        if (section->size > 0 && strcmp(section->name, name) == 0)
            return section;
    }
    return NULL;
}

const GElf_Phdr *elf_file_segment(const struct elf_file *file, uint32_t type)
{
    for (guint i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        if (segment->p_type == type)
            return segment;
    }
    return NULL;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    return elf_file_section(file, ".debug_info") || elf_file_section(file, ".zdebug_info");
}

struct span elf_file_section_bytes(const struct elf_file *file, const struct section *section,
                                   uint64_t size)
{
    return file_span(file, section->header.sh_offset, MIN(size, section->size));
}

struct span elf_file_at(const struct elf_file *file, uint64_t address, uint64_t size)
{
    return made(file, locate_address(file, address, size, 0));
}

struct span elf_file_borrow(const struct elf_file *file, uint64_t address, uint64_t size,
                            void **copy)
{
    struct span bytes = locate_address(file, address, size, 0);
    *copy = NULL;
    if (bytes.size)
        bytes.data =
            lazy_bytes_borrow(file->content, bytes.data - file->view.data, bytes.size, copy);
    return bytes;
}

struct span elf_file_constants(const struct elf_file *file, uint64_t address, uint64_t size)
{
    return made(file, locate_address(file, address, size, PF_W));
}

uint64_t elf_file_dynamic(const struct elf_file *file, int64_t tag)
{
    const GElf_Phdr *segment = elf_file_segment(file, PT_DYNAMIC);
    if (!segment)
        return 0;
    struct span entries = file_span(file, segment->p_offset, segment->p_filesz);
    for (int64_t found; (found = span_take(&entries, 8)) != DT_NULL;) {
        uint64_t value = span_take(&entries, 8);
        if (found == tag)
            return value;
    }
    return 0;
}

Elf_Data *elf_file_table(const struct elf_file *file, struct span bytes, Elf_Type type)
{
    if (bytes.size == 0)
        return NULL;
    return elf_getdata_rawchunk(file->elf, bytes.data - file->view.data, bytes.size, type);
}
