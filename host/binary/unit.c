#include "host/binary/unit.h"

#include <dwarf.h>

#include "host/base/order.h"
#include "host/binary/source_file.h"

struct file {
    char *path;
    bool is_system;
};

struct position {
    const struct file *file; /* NULL if unknown */
    unsigned line;
};

struct definition {
    struct position position;
    Dwarf_Die *die;
};

struct unit {
    Dwarf_Die root;
    struct scope_limits *limits;
    const char *directory;
    char *source;
    GHashTable *files; /* struct file, by libdw's pointer to the name */
    GHashTable *names; /* of inlined functions, by libdw's pointer to the symbol */
    struct scopes *scopes;
    GArray *definitions; /* by file and line */
};

static const char *unless_too_long(const char *path)
{
    return path && strnlen(path, IMAGE_NAME_MAX) < IMAGE_NAME_MAX ? path : NULL;
}

static void free_file(void *data)
{
    struct file *file = data;
    g_free(file->path);
    g_free(file);
}

struct unit *unit_new(const Dwarf_Die *root, struct scope_limits *limits)
{
    struct unit *unit = g_new0(struct unit, 1);
    unit->root = *root;
    unit->limits = limits;
    unit->directory = unless_too_long(die_string(&unit->root, DW_AT_comp_dir));
    const char *name = unless_too_long(dwarf_diename(&unit->root));
    unit->source = source_file_path(unit->directory, name ? name : "");
    unit->files = g_hash_table_new_full(NULL, NULL, NULL, free_file);
    unit->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return unit;
}

void unit_free(struct unit *unit)
{
    if (!unit)
        return;
    g_clear_pointer(&unit->definitions, g_array_unref);
    scopes_free(unit->scopes);
    g_hash_table_unref(unit->names);
    g_hash_table_unref(unit->files);
    g_free(unit->source);
    g_free(unit);
}

static struct scopes *scopes_of(struct unit *unit)
{
    if (!unit->scopes)
        unit->scopes = scopes_read(&unit->root, unit->limits);
    return unit->scopes;
}

static const struct file *file_named(struct unit *unit, const char *name)
{
    struct file *file = g_hash_table_lookup(unit->files, name);
    if (file || !unless_too_long(name))
        return file;
    file = g_new(struct file, 1);
    file->path = source_file_path(unit->directory, name);
    file->is_system = source_file_is_system(file->path, unit->source);
    g_hash_table_insert(unit->files, (char *)name, file);
    return file;
}

static struct position position_at(struct unit *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->root, address);
    int line;
    if (dwarf_lineno(row, &line) != 0)
        return (struct position){0};
    return (struct position){file_named(unit, dwarf_linesrc(row, NULL, NULL)), line};
}

/* Not dwarf_decl_file, which takes file 0 for "none": in DWARF 5 it is the unit's own source. */
static struct position position_of(struct unit *unit, Dwarf_Die *die, unsigned file_attribute,
                                   unsigned line_attribute)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die root;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &root, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&root, &files, NULL) != 0)
        return (struct position){0};
    return (struct position){file_named(unit, dwarf_filesrc(files, index, NULL, NULL)),
                             die_number(die, line_attribute)};
}

static struct position declaration_of(struct unit *unit, struct scope *scope)
{
    return position_of(unit, &scope->die, DW_AT_decl_file, DW_AT_decl_line);
}

static struct position call_of(struct unit *unit, struct scope *scope)
{
    return position_of(unit, &scope->die, DW_AT_call_file, DW_AT_call_line);
}

static bool is_known(struct position position)
{
    return position.file && position.line > 0;
}

static bool is_system(struct position position)
{
    return position.file && position.file->is_system;
}

static bool is_users(struct position position)
{
    return is_known(position) && !is_system(position);
}

static const char *symbol_of(Dwarf_Die *die)
{
    const char *symbol = die_string(die, DW_AT_linkage_name);
    if (!symbol)
        symbol = die_string(die, DW_AT_MIPS_linkage_name);
    return symbol ? symbol : dwarf_diename(die);
}

static const char *inlined_name(struct unit *unit, struct scope *call)
{
    const char *symbol = call ? symbol_of(&call->die) : NULL;
    /* clang inlines the body of each OpenMP region into a wrapper. */
    if (!symbol || name_lacks_parent(symbol))
        return NULL;
    char *name = g_hash_table_lookup(unit->names, symbol);
    if (!name) {
        name = name_for_display(symbol, unit_name_context(unit));
        g_hash_table_insert(unit->names, (char *)symbol, name);
    }
    return name;
}

static struct source_place make_place(struct unit *unit, struct position position,
                                      struct scope *call)
{
    if (!position.file)
        return (struct source_place){0};
    return (struct source_place){position.file->path, position.line, inlined_name(unit, call)};
}

struct source_place unit_place_at(struct unit *unit, uint64_t address)
{
    struct scopes *scopes = scopes_of(unit);
    struct scope *innermost = scopes_find(scopes, scopes->calls, address);
    struct position own = position_at(unit, address);

    struct scope *call = innermost;
    struct position position = own;
    for (; call && !is_users(position); call = scopes_caller(scopes, call))
        position = call_of(unit, call);
    if (!is_users(position))
        return make_place(unit, own, innermost);

    /* The line table and the ranges of calls can disagree by an instruction. */
    while (call && is_system(declaration_of(unit, call)))
        call = scopes_caller(scopes, call);
    return make_place(unit, position, call);
}

static struct position function_position(struct unit *unit, uint64_t start)
{
    struct scopes *scopes = scopes_of(unit);
    struct scope *function = scopes_find(scopes, scopes->functions, start);
    struct position position = function ? declaration_of(unit, function) : (struct position){0};
    if (is_known(position))
        return position;

    /* gcc declares no line for an OpenMP region, but its first instruction has the directive's. */
    position = position_at(unit, start);
    for (struct scope *call = scopes_find(scopes, scopes->calls, start); call;
         call = scopes_caller(scopes, call))
        position = call_of(unit, call);
    return position;
}

struct source_place unit_function_place(struct unit *unit, uint64_t start)
{
    return make_place(unit, function_position(unit, start), NULL);
}

struct name_context unit_name_context(struct unit *unit)
{
    switch (dwarf_srclang(&unit->root)) {
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
        return (struct name_context){LANGUAGE_FORTRAN, scopes_of(unit)->program};
    case -1:
    case DW_LANG_Mips_Assembler: /* any assembler, which may have been fed by any compiler */
        return (struct name_context){LANGUAGE_UNKNOWN, NULL};
    default:
        return (struct name_context){LANGUAGE_OTHER, NULL};
    }
}

static int compare_definitions(const void *a, const void *b)
{
    const struct position *left = &((const struct definition *)a)->position;
    const struct position *right = &((const struct definition *)b)->position;
    int order = strcmp(left->file->path, right->file->path);
    return order ? order : ORDER(left->line, right->line);
}

static GArray *sorted_definitions(struct unit *unit)
{
    GArray *definitions = g_array_new(false, false, sizeof(struct definition));
    GArray *all = scopes_of(unit)->all;
    for (guint i = 0; i < all->len; i++) {
        struct scope *scope = &g_array_index(all, struct scope, i);
        if (dwarf_tag(&scope->die) != DW_TAG_subprogram)
            continue;
        /* A lambda ("_ZZ") above the region has probably ended; the function around it has not. */
        const char *symbol = symbol_of(&scope->die);
        struct definition definition = {declaration_of(unit, scope), &scope->die};
        if (symbol && !name_lacks_parent(symbol) && strncmp(symbol, "_ZZ", 3) != 0 &&
            is_known(definition.position))
            g_array_append_val(definitions, definition);
    }
    g_array_sort(definitions, compare_definitions);
    return definitions;
}

/* DWARF does not link the two, so this takes the last function that begins above the region. */
char *unit_region_parent(struct unit *unit, uint64_t start)
{
    struct definition region = {.position = function_position(unit, start)};
    if (!is_known(region.position))
        return NULL;
    if (!unit->definitions)
        unit->definitions = sorted_definitions(unit);

    const struct definition *all = (const struct definition *)unit->definitions->data;
    guint above = 0;
    for (guint high = unit->definitions->len; above < high;) {
        guint middle = above + (high - above) / 2;
        if (compare_definitions(&all[middle], &region) <= 0)
            above = middle + 1;
        else
            high = middle;
    }
    const struct definition *parent = above > 0 ? &all[above - 1] : NULL;
    if (!parent || strcmp(parent->position.file->path, region.position.file->path) != 0)
        return NULL;

    /* The instances of a template share their lines, so only the template can be named. */
    const char *plain = unless_too_long(dwarf_diename(parent->die));
    if (plain && above > 1 && compare_definitions(parent - 1, parent) == 0 &&
        symbol_of(parent[-1].die) != symbol_of(parent->die))
        return g_strndup(plain, strcspn(plain, "<"));
    return name_for_display(symbol_of(parent->die), unit_name_context(unit));
}
