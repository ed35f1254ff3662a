#include "host/binary/symbols.h"

#include "host/base/order.h"
#include "host/base/sorting.h"
#include "host/binary/ranges.h"

struct symbol_table {
    Elf_Data *entries;
    struct span names;
};

static struct symbol_table section_table(const struct elf_file *file, const char *name)
{
    const struct section *section = file ? elf_file_section(file, name) : NULL;
    if (!section || section->header.sh_link >= file->sections->len)
        return (struct symbol_table){0};
    const struct section *names =
        &g_array_index(file->sections, struct section, section->header.sh_link);
    return (struct symbol_table){elf_file_table(file, elf_file_contents(file, section), ELF_T_SYM),
                                 span_terminated(elf_file_contents(file, names))};
}

static struct span dynamic_bytes(const struct elf_file *file, int64_t tag, uint64_t offset,
                                 uint64_t size)
{
    uint64_t address = elf_file_dynamic(file, tag);
    return address ? elf_file_at(file, address + offset, size) : (struct span){0};
}

static struct span dynamic_names(const struct elf_file *file)
{
    return span_terminated(dynamic_bytes(file, DT_STRTAB, 0, elf_file_dynamic(file, DT_STRSZ)));
}

/* The dynamic segment gives no count of symbols, but the hash tables imply one. */
static uint64_t count_dynamic_symbols(const struct elf_file *file)
{
    struct span hash = dynamic_bytes(file, DT_HASH, 4, 4);
    if (hash.size > 0)
        return span_take(&hash, 4);

    hash = dynamic_bytes(file, DT_GNU_HASH, 0, 12);
    uint64_t buckets = span_take(&hash, 4);
    uint64_t first_hashed = span_take(&hash, 4);
    uint64_t first_bucket = 16 + 8 * span_take(&hash, 4), last = 0;
    for (hash = dynamic_bytes(file, DT_GNU_HASH, first_bucket, 4 * buckets); hash.size > 0;) {
        uint64_t chain = span_take(&hash, 4);
        last = MAX(last, chain);
    }
    if (last < first_hashed)
        return first_hashed;
    enum { LONGEST_CHAIN = 1 << 16 };
    hash = dynamic_bytes(file, DT_GNU_HASH, first_bucket + 4 * (buckets + last - first_hashed),
                         4 * LONGEST_CHAIN);
    while (hash.size > 0 && !(span_take(&hash, 4) & 1))
        last++;
    return last + 1;
}

static struct symbol_table dynamic_table(const struct elf_file *file)
{
    struct span entries =
        dynamic_bytes(file, DT_SYMTAB, 0, count_dynamic_symbols(file) * sizeof(Elf64_Sym));
    return (struct symbol_table){elf_file_table(file, entries, ELF_T_SYM), dynamic_names(file)};
}

static bool names_code(const GElf_Sym *entry)
{
    if (entry->st_shndx == SHN_UNDEF || entry->st_shndx == SHN_ABS)
        return false;
    unsigned type = GELF_ST_TYPE(entry->st_info);
    /* Hidden labels are markers for tools, such as annobin's. */
    return type == STT_FUNC || type == STT_GNU_IFUNC ||
           (type == STT_NOTYPE && GELF_ST_VISIBILITY(entry->st_other) != STV_HIDDEN);
}

static void add_table(GArray *symbols, const struct elf_file *binary, struct symbol_table table)
{
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(table.entries, i, &entry); i++) {
        if (!names_code(&entry) || !ranges_find(binary->code, entry.st_value))
            continue;
        struct symbol symbol = {.start = entry.st_value,
                                .size = entry.st_size,
                                .name = span_string(table.names, entry.st_name),
                                .binding = GELF_ST_BIND(entry.st_info)};
        if (*symbol.name)
            g_array_append_val(symbols, symbol);
    }
}

static int compare_starts(const void *a, const void *b)
{
    return ORDER(((const struct symbol *)a)->start, ((const struct symbol *)b)->start);
}

static size_t leading_underscores(const char *name)
{
    size_t count = 0;
    while (count < IMAGE_NAME_MAX && name[count] == '_')
        count++;
    return count;
}

/* The order of perf's choose_best_symbol, so that both tools show the same name. */
static bool is_better_alias(const struct symbol *a, const struct symbol *b)
{
    if ((a->size > 0) != (b->size > 0))
        return a->size > 0;
    if ((a->binding == STB_WEAK) != (b->binding == STB_WEAK))
        return b->binding == STB_WEAK;
    if ((a->binding == STB_GLOBAL) != (b->binding == STB_GLOBAL))
        return a->binding == STB_GLOBAL;
    if (leading_underscores(a->name) != leading_underscores(b->name))
        return leading_underscores(a->name) < leading_underscores(b->name);
    return strnlen(a->name, IMAGE_NAME_MAX) > strnlen(b->name, IMAGE_NAME_MAX);
}

static void sort_and_choose_aliases(GArray *symbols)
{
    sort_by_key(symbols->data, symbols->len, sizeof(struct symbol));
    struct symbol *all = (struct symbol *)symbols->data;
    guint kept = 0;
    for (guint i = 0; i < symbols->len; i++) {
        if (kept == 0 || all[kept - 1].start != all[i].start)
            all[kept++] = all[i];
        else if (is_better_alias(&all[i], &all[kept - 1]))
            all[kept - 1] = all[i];
    }
    g_array_set_size(symbols, kept);
}

/* Maps each slot of the global offset table to the name of what the loader puts there. */
static GHashTable *name_slots(const struct elf_file *file, GArray *sorted_symbols)
{
    GHashTable *slots = g_hash_table_new(NULL, NULL);
    struct span names = dynamic_names(file);
    uint64_t imports = elf_file_dynamic(file, DT_SYMTAB);
    /* The relative relocations come first. They are most of the table, and name nothing. */
    uint64_t size = elf_file_dynamic(file, DT_RELASZ);
    uint64_t skipped = MIN(elf_file_dynamic(file, DT_RELACOUNT) * sizeof(Elf64_Rela), size);
    const struct span tables[] = {
        dynamic_bytes(file, DT_JMPREL, 0, elf_file_dynamic(file, DT_PLTRELSZ)),
        dynamic_bytes(file, DT_RELA, skipped, size - skipped)};
    for (size_t t = 0; t < G_N_ELEMENTS(tables); t++) {
        Elf_Data *relocations = elf_file_table(file, tables[t], ELF_T_RELA);
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
            unsigned type = GELF_R_TYPE(relocation.r_info);
            struct symbol resolver = {.start = relocation.r_addend};
            const char *name = "";
            guint index;
            if (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) {
                struct span st_name = elf_file_at(
                    file, imports + GELF_R_SYM(relocation.r_info) * sizeof(Elf64_Sym), 4);
                name = span_string(names, span_take(&st_name, 4));
            } else if (type == R_X86_64_IRELATIVE &&
                       g_array_binary_search(sorted_symbols, &resolver, compare_starts, &index)) {
                name = g_array_index(sorted_symbols, struct symbol, index).name;
            }
            if (*name)
                g_hash_table_insert(slots, GSIZE_TO_POINTER(relocation.r_offset), (char *)name);
        }
    }
    return slots;
}

static bool take_prefix(struct span *bytes, const char *prefix)
{
    size_t size = strlen(prefix);
    if (bytes->size < size || memcmp(bytes->data, prefix, size) != 0)
        return false;
    *bytes = span_from(*bytes, size);
    return true;
}

/* A stub is `[endbr64] [bnd] jmp *slot(%rip)`, in an entry of 8 or 16 bytes. */
static struct symbol read_stub(struct span entry, uint64_t address, GHashTable *slots)
{
    struct symbol stub = {.start = address, .size = 8, .binding = STB_GLOBAL, .is_stub = true};
    struct span rest = entry;
    bool has_endbr = take_prefix(&rest, "\xf3\x0f\x1e\xfa");
    take_prefix(&rest, "\xf2");
    if (!take_prefix(&rest, "\xff\x25"))
        return stub;
    int32_t displacement = span_take(&rest, 4);
    uint64_t slot = address + (entry.size - rest.size) + displacement;
    stub.name = g_hash_table_lookup(slots, GSIZE_TO_POINTER(slot));
    if (has_endbr || take_prefix(&rest, "\x68")) /* the push of lazy binding */
        stub.size = 16;
    return stub;
}

static GArray *find_stub_tables(const struct elf_file *file, const GArray *unwind)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    GArray *tables = ranges_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const struct section *section = elf_file_section(file, names[i]);
        if (section)
            ranges_add(tables, section->header.sh_addr, section->header.sh_addr + section->size, i);
    }
    for (guint i = 0; tables->len == 0 && i < unwind->len; i++) {
        const struct range *range = &g_array_index(unwind, struct range, i);
        struct span bytes = elf_file_at(file, range->start, 2);
        if (take_prefix(&bytes, "\xff\x35")) /* the push that opens a PLT */
            g_array_append_val(tables, *range);
    }
    return tables;
}

static void add_stubs(GArray *symbols, const struct elf_file *file, const GArray *unwind)
{
    g_autoptr(GHashTable) slots = name_slots(file, symbols);
    g_autoptr(GArray) tables = find_stub_tables(file, unwind);
    for (guint i = 0; i < tables->len; i++) {
        const struct range *table = &g_array_index(tables, struct range, i);
        struct span bytes = elf_file_at(file, table->start, table->end - table->start);
        for (size_t offset = 0; offset < bytes.size;) {
            struct symbol stub = read_stub(span_from(bytes, offset), table->start + offset, slots);
            if (stub.name)
                g_array_append_val(symbols, stub);
            offset += stub.size;
        }
    }
}

GArray *symbols_read(const struct elf_file *binary, const struct elf_file *debug,
                     const GArray *unwind)
{
    GArray *symbols = g_array_new(false, false, sizeof(struct symbol));
    struct symbol_table table = section_table(debug, ".symtab");
    add_table(symbols, binary, table.entries ? table : section_table(binary, ".symtab"));
    add_table(symbols, binary, dynamic_table(binary));
    sort_and_choose_aliases(symbols);
    add_stubs(symbols, binary, unwind);
    sort_and_choose_aliases(symbols);
    return symbols;
}
