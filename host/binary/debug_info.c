/* libdw opens files by itself in two cases, and both are closed off here. It looks for a dwz
 * supplement unless it has been given one, so it always gets one. It looks for a .dwo file when
 * asked for a unit's sub-DIE, so that is never asked for. */
#include "host/binary/debug_info.h"

#include <dwarf.h>

#include "host/binary/ranges.h"

struct dwarf_file {
    void *copy;
    Elf *elf;
    Dwarf *dwarf;
};

struct debug_info {
    const struct elf_file *file, *supplement_file;
    struct dwarf_file main, supplement, placeholder;
    struct scope_limits limits;
    GArray *unit_ranges; /* NULL until first use; values index `roots` and `units` */
    GArray *roots;       /* Dwarf_Die */
    GPtrArray *units;    /* NULL for a unit not yet asked for */
};

static void dwarf_file_begin(struct dwarf_file *file, const void *bytes, size_t size)
{
    file->elf = elf_memory((char *)bytes, size);
    file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

static void dwarf_file_end(struct dwarf_file *file)
{
    dwarf_end(file->dwarf);
    elf_end(file->elf);
    g_free(file->copy);
}

/* False if the section is stored plainly. */
static bool inflated_size(const struct section *section, uint64_t *size)
{
    bool is_standard = section->header.sh_flags & SHF_COMPRESSED;
    if (!is_standard && strncmp(section->name, ".z", 2) != 0)
        return false;
    struct span field = span_from(section->bytes, is_standard ? offsetof(Elf64_Chdr, ch_size) : 4);
    *size = span_take(&field, 8);
    if (!is_standard)
        *size = GUINT64_SWAP_LE_BE(*size);
    return true;
}

/* False if the compressed sections are past the limit, and so will not be read. */
static bool measure_inflation(const struct elf_file *source, uint64_t *total, bool *is_compressed)
{
    size_t size = g_bytes_get_size(source->bytes);
    uint64_t inflated = 0;
    for (guint i = 0; i < source->sections->len; i++) {
        uint64_t section_size;
        if (!inflated_size(&g_array_index(source->sections, struct section, i), &section_size))
            continue;
        if (section_size > (uint64_t)size * IMAGE_INFLATION_MAX - inflated)
            return false;
        inflated += section_size;
        *is_compressed = true;
    }
    *total += inflated;
    return true;
}

uint64_t debug_info_inflated_size(const struct debug_info *info)
{
    uint64_t total = 0;
    measure_inflation(info->file, &total, &(bool){false});
    if (info->supplement_file)
        measure_inflation(info->supplement_file, &total, &(bool){false});
    return total;
}

/* Gives the size of the file with its sections inflated. */
static uint64_t dwarf_file_open(struct dwarf_file *file, const struct elf_file *source)
{
    size_t size;
    const void *bytes = g_bytes_get_data(source->bytes, &size);
    uint64_t inflated = 0;
    bool is_compressed = false;
    if (!measure_inflation(source, &inflated, &is_compressed))
        return 0;
    /* libelf rewrites the header of each section that it inflates, in the caller's memory. */
    if (is_compressed)
        bytes = file->copy = g_memdup2(bytes, size);
    dwarf_file_begin(file, bytes, size);
    return size + inflated;
}

/* The smallest file that libdw accepts. Every reference into it fails. */
static void open_placeholder(struct dwarf_file *file)
{
    static const struct placeholder {
        Elf64_Ehdr header;
        Elf64_Shdr sections[3];
        char names[sizeof "\0.debug_info"];
    } bytes = {
        .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                               EV_CURRENT},
                   .e_version = EV_CURRENT,
                   .e_shoff = offsetof(struct placeholder, sections),
                   .e_shentsize = sizeof(Elf64_Shdr),
                   .e_shnum = 3,
                   .e_shstrndx = 1},
        .sections[1] = {.sh_type = SHT_STRTAB,
                        .sh_offset = offsetof(struct placeholder, names),
                        .sh_size = sizeof bytes.names},
        .sections[2] = {.sh_name = 1,
                        .sh_type = SHT_PROGBITS,
                        .sh_offset = offsetof(struct placeholder, names),
                        .sh_size = 1},
        .names = "\0.debug_info",
    };
    dwarf_file_begin(file, &bytes, sizeof bytes);
    g_assert(file->dwarf);
}

static bool open_dwarf(struct debug_info *info)
{
    if (!elf_file_has_dwarf(info->file))
        return false;
    info->limits.budget = dwarf_file_open(&info->main, info->file);
    if (!info->main.dwarf)
        return false;
    if (info->supplement_file)
        dwarf_file_open(&info->supplement, info->supplement_file);
    open_placeholder(&info->placeholder);
    Dwarf *supplement = info->supplement.dwarf;
    dwarf_setalt(info->main.dwarf, supplement ? supplement : info->placeholder.dwarf);
    if (supplement)
        dwarf_setalt(supplement, info->placeholder.dwarf);
    return true;
}

/* For a unit that does not state its addresses: those that its line table covers. */
static void add_line_ranges(struct debug_info *info, Dwarf_Die *root, uint32_t value)
{
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(root, &lines, &count) != 0 || count > info->limits.budget)
        return;
    info->limits.budget -= count;
    Dwarf_Addr start = 0;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Addr address = 0;
        bool is_end = false;
        dwarf_lineaddr(dwarf_onesrcline(lines, i), &address);
        dwarf_lineendsequence(dwarf_onesrcline(lines, i), &is_end);
        if (is_end)
            ranges_add(info->unit_ranges, start ? start : address, address, value);
        if (is_end || start == 0)
            start = is_end ? 0 : address;
    }
}

/* .debug_aranges would be quicker, but clang and ICC leave their units out of it. */
static void index_units(struct debug_info *info)
{
    info->unit_ranges = ranges_new();
    if (!open_dwarf(info))
        return;
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;
    uint8_t type;
    while (dwarf_get_units(info->main.dwarf, unit, &unit, NULL, &type, &root, NULL) == 0) {
        if (!root.addr || (type != DW_UT_compile && type != DW_UT_skeleton))
            continue;
        /* Where units share an inline function, the linker kept the first one's code. */
        uint32_t value = UINT32_MAX - info->roots->len;
        if (dwarf_hasattr(&root, DW_AT_ranges) || dwarf_hasattr(&root, DW_AT_high_pc))
            scopes_add_ranges(info->unit_ranges, &root, value, NULL, &info->limits);
        else
            add_line_ranges(info, &root, value);
        g_array_append_val(info->roots, root);
    }
    ranges_flatten(info->unit_ranges);
    g_ptr_array_set_size(info->units, info->roots->len);
}

struct debug_info *debug_info_new(const struct elf_file *file, const struct elf_file *supplement,
                                  const GArray *code)
{
    struct debug_info *info = g_new0(struct debug_info, 1);
    info->file = file;
    info->supplement_file = supplement;
    info->limits.code = code;
    info->roots = g_array_new(false, false, sizeof(Dwarf_Die));
    info->units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    return info;
}

void debug_info_free(struct debug_info *info)
{
    if (!info)
        return;
    g_ptr_array_unref(info->units);
    g_array_unref(info->roots);
    g_clear_pointer(&info->unit_ranges, g_array_unref);
    dwarf_file_end(&info->main);
    dwarf_file_end(&info->supplement);
    dwarf_file_end(&info->placeholder);
    g_free(info);
}

struct unit *debug_info_unit_at(struct debug_info *info, uint64_t address)
{
    if (!info->unit_ranges)
        index_units(info);
    const struct range *range = ranges_find(info->unit_ranges, address);
    if (!range)
        return NULL;
    uint32_t index = UINT32_MAX - range->value;
    if (!info->units->pdata[index])
        info->units->pdata[index] =
            unit_new(&g_array_index(info->roots, Dwarf_Die, index), &info->limits);
    return info->units->pdata[index];
}
