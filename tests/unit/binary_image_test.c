/* The bounds of functions, and files that are foreign or damaged. */
#include "tests/unit/binary_fixtures.h"

#include <elf.h>

static GBytes *patched(const char *fixture, size_t offset, const void *patch, size_t size)
{
    GByteArray *bytes = g_bytes_unref_to_array(fixture_bytes(fixture));
    memcpy(bytes->data + offset, patch, size);
    return g_byte_array_free_to_bytes(bytes);
}

static void symbols_bound_functions(void **state)
{
    (void)state;
    AUTO(image) *image = fixture_open("x86");
    const struct function *no_size = function_named(image, "no_size");
    assert_int_equal(no_size->end - no_size->start, 2);
    assert_string_equal(image_function_name(image, image_function_at(image, no_size->end)),
                        "best_alias");
    assert_string_equal(image_function_name(image, image_function_at(image, no_size->start - 1)),
                        "after_table");
    assert_null(image_function_at(image, function_named(image, "_start")->start - 1));

    const struct function *huge = function_named(image, "huge");
    assert_int_equal(huge->end - huge->start, IMAGE_FUNCTION_BYTES_MAX - 4);
    assert_string_equal(image_function_name(image, image_function_at(image, huge->end)), "huge");
}

static void assert_bounds_survive(struct image *stripped)
{
    static const struct {
        const char *name;
        bool is_exported;
    } cases[] = {{"direct", true}, {"main", true}, {"puts@plt", true}, {"scale_._omp_fn.1", false}};
    AUTO(image) *full = fixture_open("gcc-dwarf3.so");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct function *expected = function_named(full, cases[i].name);
        const struct function *function = image_function_at(stripped, expected->start + 1);
        assert_memory_equal(function, expected, sizeof *expected);
        assert_int_equal(g_strcmp0(image_function_name(stripped, function),
                                   cases[i].is_exported ? cases[i].name : NULL),
                         0);
    }
    g_autoptr(GArray) sites = gathers_find(stripped);
    assert_int_equal(sites->len, 2);
}

static void stripping_keeps_the_bounds(void **state)
{
    (void)state;
    AUTO(image) *stripped = fixture_open("stripped.so");
    assert_bounds_survive(stripped);

    g_autoptr(GBytes) bytes = patched("stripped.so", offsetof(Elf64_Ehdr, e_shnum), "\0\0\0", 4);
    AUTO(image) *without_sections = open_alone(bytes, NULL);
    assert_bounds_survive(without_sections);
}

static void icc_regions_leave_their_parent(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        unsigned line;
    } pieces[] = {
        {"parent", 60}, {"parent.omp_region.0", 62}, {"parent.omp_region.1", 65}, {"parent", 60}};
    AUTO(image) *image = fixture_open("knc");
    uint64_t address = function_named(image, "parent")->start;
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        const struct function *function = image_function_at(image, address);
        assert_string_equal(image_function_name(image, function), pieces[i].name);
        assert_int_equal(image_function_place(image, function).line, pieces[i].line);
        address = function->end;
    }
}

static void offsets_become_addresses(void **state)
{
    (void)state;
    AUTO(image) *image = fixture_open("gcc-dwarf2");
    uint64_t address;
    assert_true(image_address_of_offset(image, 0x1010, &address));
    assert_int_equal(address, 0x401010);
    assert_false(image_address_of_offset(image, 1 << 30, &address));
}

static void assert_refused(struct image *image, GError **error, const char *cause)
{
    assert_null(image);
    assert_contains((*error)->message, cause);
    g_clear_error(error);
}

static void a_refusal_names_the_cause(void **state)
{
    (void)state;
    GError *error = NULL;
    static const char *const files[][2] = {{"gcc.o", "gcc.o: a relocatable object"},
                                           {".", "a directory"},
                                           {"absent", "absent: No such file"},
                                           {"solver.mod", "not an ELF file"},
                                           {"separate.debug", "a separate debug file"}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = fixture_path(files[i][0]);
        assert_refused(image_open_path(path, &error), &error, files[i][1]);
    }
    static const struct {
        size_t offset;
        uint8_t value;
        const char *cause;
    } patches[] = {{EI_CLASS, ELFCLASS32, "32-bit"},
                   {EI_DATA, ELFDATA2MSB, "big-endian"},
                   {offsetof(Elf64_Ehdr, e_machine), EM_AARCH64, "AArch64"},
                   {offsetof(Elf64_Ehdr, e_type), ET_CORE, "core dump"},
                   {offsetof(Elf64_Ehdr, e_phnum), 0, "no loadable segment"},
                   {offsetof(Elf64_Ehdr, e_phnum) + 1, 1, "the limit is 256"}};
    for (size_t i = 0; i < G_N_ELEMENTS(patches); i++) {
        g_autoptr(GBytes) bytes = patched("gcc", patches[i].offset, &patches[i].value, 1);
        assert_refused(open_alone(bytes, &error), &error, patches[i].cause);
    }
    g_autoptr(GBytes) empty = g_bytes_new(NULL, 0);
    assert_refused(open_alone(empty, &error), &error, "not an ELF file");
}

/* Whatever the file holds, a function's instructions cover it exactly. */
static void examine(struct image *image)
{
    g_array_unref(gathers_find(image));
    g_autoptr(GPtrArray) functions = all_functions(image);
    for (guint i = 0; i < functions->len; i++) {
        const struct code *code = code_of(image, functions->pdata[i]);
        image_function_name(image, code->function);
        image_function_place(image, code->function);
        uint64_t address = code->function->start;
        for (uint32_t j = 0; j < code->count; j++) {
            assert_int_equal(code->insns[j].address, address);
            assert_in_range(code->insns[j].site, 0, code->count - 1);
            image_place_at(image, address);
            address += code->insns[j].length;
        }
        assert_int_equal(address, code->function->end);
    }
}

static void damage_only_costs_information(void **state)
{
    (void)state;
    static const char *const fixtures[] = {"gcc", "clang", "compressed", "dwz", "knc"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t round = 0; round < 500; round++) {
        GByteArray *array =
            g_bytes_unref_to_array(fixture_bytes(fixtures[round % G_N_ELEMENTS(fixtures)]));
        for (int i = 0; i < 40; i++)
            array->data[g_rand_int_range(random, 0, array->len)] = g_rand_int(random);
        if (round % 7 == 0)
            g_byte_array_set_size(array, g_rand_int_range(random, 1, array->len));
        g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(array);
        g_autoptr(GError) error = NULL;
        AUTO(image) *image = open_alone(bytes, &error);
        assert_true(!image != !error);
        if (image)
            examine(image);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_bound_functions),
        cmocka_unit_test(stripping_keeps_the_bounds),
        cmocka_unit_test(icc_regions_leave_their_parent),
        cmocka_unit_test(offsets_become_addresses),
        cmocka_unit_test(a_refusal_names_the_cause),
        cmocka_unit_test(damage_only_costs_information),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
