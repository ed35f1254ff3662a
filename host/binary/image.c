#include "host/binary/image_private.h"

#include "host/base/error.h"
#include "host/binary/names.h"

static const char *machine_name(unsigned machine)
{
    switch (machine) {
    case EM_AARCH64:
        return "AArch64";
    case EM_PPC64:
        return "PowerPC";
    case EM_RISCV:
        return "RISC-V";
    case EM_L10M:
        return "l1om";
    case EM_CUDA:
        return "CUDA";
    default:
        return "another processor";
    }
}

static bool check_binary(const struct elf_file *file, GError **error)
{
    const GElf_Ehdr *header = &file->header;
    if (header->e_machine != EM_X86_64 && header->e_machine != EM_K10M)
        return error_fail(error,
                          "an ELF file for %s (machine %u); only x86-64 and k1om are supported",
                          machine_name(header->e_machine), header->e_machine);
    if (header->e_type == ET_REL)
        return error_fail(error, "a relocatable object; link it into a program or library first");
    if (header->e_type == ET_CORE)
        return error_fail(error, "a core dump, not a program or library");
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return error_fail(error, "an ELF file of type %u, not a program or library",
                          header->e_type);
    if (!elf_file_segment(file, PT_LOAD))
        return error_fail(error, "a damaged ELF file: it has no loadable segment");
    if (file->code->len == 0 && elf_file_has_dwarf(file) && !elf_file_section(file, ".dynstr"))
        return error_fail(error, "a separate debug file, with no code; name the program itself");
    return true;
}

struct image *image_open(GBytes *const parts[IMAGE_PART_COUNT], GError **error)
{
    struct lazy_bytes *lazy[IMAGE_PART_COUNT];
    for (int part = 0; part < IMAGE_PART_COUNT; part++)
        lazy[part] = lazy_bytes_of(parts[part]);
    struct image *image = image_open_lazy(lazy, error);
    for (int part = 0; part < IMAGE_PART_COUNT; part++)
        lazy_bytes_free(lazy[part]);
    return image;
}

static struct elf_file *open_if_sound(struct lazy_bytes **part)
{
    return *part ? elf_file_open_lazy(part, NULL) : NULL;
}

struct image *image_open_lazy(struct lazy_bytes *parts[IMAGE_PART_COUNT], GError **error)
{
    AUTO(image) *image = g_new0(struct image, 1);
    image->binary = elf_file_open_lazy(&parts[IMAGE_BINARY], error);
    if (!image->binary || !check_binary(image->binary, error))
        return NULL;
    image->debug = open_if_sound(&parts[IMAGE_DEBUG]);
    image->supplement = open_if_sound(&parts[IMAGE_SUPPLEMENT]);
    bool is_separate = image->debug && elf_file_has_dwarf(image->debug);
    image->debug_info = debug_info_new(is_separate ? image->debug : image->binary,
                                       image->supplement, image->binary->code);
    return g_steal_pointer(&image);
}

void image_free(struct image *image)
{
    if (!image)
        return;
    functions_free(image->functions);
    debug_info_free(image->debug_info);
    elf_file_free(image->supplement);
    elf_file_free(image->debug);
    elf_file_free(image->binary);
    g_free(image);
}

GBytes *image_file(const struct image *image)
{
    return lazy_bytes_whole(image->binary->content);
}

uint64_t image_inflated_size(const struct image *image)
{
    return debug_info_inflated_size(image->debug_info);
}

enum isa image_isa(const struct image *image)
{
    return image->binary->isa;
}

const char *isa_name(enum isa isa)
{
    return isa == ISA_K1OM ? "k1om" : "x86-64";
}

bool image_address_of_offset(const struct image *image, uint64_t offset, uint64_t *address)
{
    for (guint i = 0; i < image->binary->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(image->binary->segments, GElf_Phdr, i);
        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz) {
            *address = segment->p_vaddr + (offset - segment->p_offset);
            return true;
        }
    }
    return false;
}

const uint8_t *image_bytes_at(const struct image *image, uint64_t address, size_t size)
{
    struct span bytes = elf_file_at(image->binary, address, size);
    return bytes.size == size ? bytes.data : NULL;
}

const struct function *image_function_at(struct image *image, uint64_t address)
{
    if (g_once_init_enter(&image->functions))
        g_once_init_leave(&image->functions, functions_read(image->binary, image->debug));
    struct function_record *record = functions_find(image->functions, address);
    return record ? &record->function : NULL;
}

static char *make_name(struct image *image, const struct function_record *record)
{
    /* Most names are the same in every language, and DWARF is slow to open. */
    bool needs_unit =
        name_depends_on_language(record->symbol->name) || name_lacks_parent(record->symbol->name);
    struct unit *unit = needs_unit ? debug_info_unit_at(image->debug_info, record->entry) : NULL;
    struct name_context context = unit ? unit_name_context(unit) : (struct name_context){0};
    g_autofree char *name = name_for_display(record->symbol->name, context);
    if (record->symbol->is_stub)
        return g_strconcat(name, "@plt", NULL);
    if (record->region > 0)
        return g_strdup_printf("%s.omp_region.%u", name, record->region - 1);
    g_autofree char *parent = unit && name_lacks_parent(record->symbol->name)
                                  ? unit_region_parent(unit, record->entry)
                                  : NULL;
    return g_strconcat(parent ? parent : "", name, NULL);
}

const char *image_function_name(struct image *image, const struct function *function)
{
    struct function_record *record = (struct function_record *)function;
    if (record->symbol && !record->name)
        record->name = make_name(image, record);
    return record->name;
}

bool image_function_may_hold(const struct function *function, const char *text)
{
    const struct function_record *record = (const struct function_record *)function;
    return record->symbol && name_may_hold(record->symbol->name, text);
}

struct source_place image_function_place(struct image *image, const struct function *function)
{
    const struct function_record *record = (struct function_record *)function;
    if (record->region > 0) {
        struct source_place directive = image_place_at(image, record->entry);
        return (struct source_place){directive.file, directive.line, NULL};
    }
    struct unit *unit = debug_info_unit_at(image->debug_info, record->entry);
    return unit ? unit_function_place(unit, record->entry) : (struct source_place){0};
}

struct source_place image_place_at(struct image *image, uint64_t address)
{
    struct unit *unit = debug_info_unit_at(image->debug_info, address);
    return unit ? unit_place_at(unit, address) : (struct source_place){0};
}
