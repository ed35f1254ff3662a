/* libdw opens files by itself in two cases, and both are closed off here. It looks for a dwz
 * supplement unless it has been given one, so it always gets one. It looks for a .dwo file when
 * asked for a unit's sub-DIE, so that is never asked for. */
#include "host/binary/debug_info.h"

#include <dwarf.h>

#include "host/binary/dwarf_file.h"
#include "host/binary/ranges.h"

struct debug_info {
    const struct elf_file *file, *supplement_file;
    struct dwarf_file main, supplement, placeholder;
    struct scope_limits limits;
    GArray *unit_ranges; /* NULL until first use; values index `roots` and `units` */
    GArray *roots;       /* Dwarf_Die */
    GPtrArray *units;    /* NULL for a unit not yet asked for */
};

uint64_t debug_info_inflated_size(const struct debug_info *info)
{
    return dwarf_file_inflated_size(info->file) +
           (info->supplement_file ? dwarf_file_inflated_size(info->supplement_file) : 0);
}

static bool open_dwarf(struct debug_info *info)
{
    if (!elf_file_has_dwarf(info->file))
        return false;
    info->limits.budget = info->file->view.size + dwarf_file_inflated_size(info->file);
    info->main = dwarf_file_open(info->file);
    if (!info->main.dwarf)
        return false;
    if (info->supplement_file)
        info->supplement = dwarf_file_open(info->supplement_file);
    info->placeholder = dwarf_file_placeholder();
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
    dwarf_file_close(&info->main);
    dwarf_file_close(&info->supplement);
    dwarf_file_close(&info->placeholder);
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
