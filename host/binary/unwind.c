/* The formats are in the Linux Standard Base, "Exception Frames". */
#include "host/binary/unwind.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "host/binary/ranges.h"

enum { FORMAT_BITS = 0x0f, BASE_BITS = 0x70 };

/* `place` is the address of the pointer itself. Gives 0 for encodings that no linker uses here. */
static uint64_t take_pointer(struct span *bytes, unsigned encoding, uint64_t place)
{
    uint64_t base = (encoding & BASE_BITS) == DW_EH_PE_pcrel ? place : 0;
    switch (encoding & FORMAT_BITS) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return base + span_take(bytes, 8);
    case DW_EH_PE_udata4:
        return base + span_take(bytes, 4);
    case DW_EH_PE_sdata4:
        return base + (int32_t)span_take(bytes, 4);
    default:
        return 0;
    }
}

static unsigned address_encoding(const Dwarf_CIE *cie)
{
    if (cie->augmentation[0] != 'z')
        return DW_EH_PE_absptr;
    struct span data = {cie->augmentation_data, cie->augmentation_data_size};
    for (const char *letter = cie->augmentation + 1; *letter; letter++) {
        if (*letter == 'R')
            return span_take(&data, 1);
        if (*letter == 'L')
            span_take(&data, 1);
        if (*letter == 'P') {
            unsigned encoding = span_take(&data, 1);
            take_pointer(&data, encoding, 0);
        }
    }
    return DW_EH_PE_absptr;
}

/* Without a section, the end is not known. */
static struct range find_frames(const struct elf_file *file)
{
    const struct section *section = elf_file_section(file, ".eh_frame");
    if (section)
        return (struct range){section->header.sh_addr, section->header.sh_addr + section->size};
    const GElf_Phdr *segment = elf_file_segment(file, PT_GNU_EH_FRAME);
    if (!segment)
        return (struct range){0};
    struct span header = elf_file_at(file, segment->p_vaddr, 4 + sizeof(uint64_t));
    unsigned encoding = (span_take(&header, 4) >> 8) & 0xff;
    return (struct range){take_pointer(&header, encoding, segment->p_vaddr + 4), UINT64_MAX};
}

GArray *unwind_ranges(const struct elf_file *file)
{
    GArray *ranges = ranges_new();
    struct range extent = find_frames(file);
    g_autofree void *copy = NULL;
    struct span bytes = elf_file_borrow(file, extent.start, extent.end - extent.start, &copy);
    Elf_Data frames = {(void *)bytes.data, .d_size = bytes.size};
    if (!bytes.size)
        return ranges;

    g_autoptr(GHashTable) encodings = g_hash_table_new(NULL, NULL);
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0, next;
         dwarf_next_cfi(file->header.e_ident, &frames, true, offset, &next, &entry) == 0;
         offset = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            g_hash_table_insert(encodings, GSIZE_TO_POINTER(offset),
                                GUINT_TO_POINTER(address_encoding(&entry.cie)));
            continue;
        }
        unsigned encoding = GPOINTER_TO_UINT(
            g_hash_table_lookup(encodings, GSIZE_TO_POINTER(entry.fde.CIE_pointer)));
        struct span fields = {entry.fde.start, MAX(entry.fde.end - entry.fde.start, 0)};
        uint64_t place = extent.start + (fields.data - bytes.data);
        uint64_t start = take_pointer(&fields, encoding, place);
        ranges_add(ranges, start, start + take_pointer(&fields, encoding & FORMAT_BITS, 0), 0);
    }
    return ranges;
}
