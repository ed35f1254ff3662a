/* Source lines and function names, from each compiler and each way of storing DWARF. */
#include "tests/unit/binary_fixtures.h"

static void program_has_its_lines_and_regions(void **state)
{
    AUTO(image) *image = fixture_open(*state);
    struct source_place place = place_of_first(image, "direct", SITE_GATHER);
    assert_place(place, "@intrinsic");
    assert_null(place.inlined);

    place = place_of_first(image, "through_header", SITE_GATHER);
    assert_place(place, "@header");
    assert_string_equal(place.inlined, "pick");

    assert_place(image_function_place(image, function_named(image, "direct")), "@direct_begins");
    bool is_clang = g_str_has_prefix(*state, "clang");
    const struct function *first =
        function_named(image, is_clang ? "scale_.omp_outlined." : "scale_._omp_fn.0");
    const struct function *second =
        function_named(image, is_clang ? "scale_.omp_outlined..*" : "scale_._omp_fn.1");
    assert_place(image_function_place(image, first), "@first_region");
    assert_place(image_function_place(image, second), "@second_region");
    assert_null(image_function_place(image, function_named(image, "puts@plt")).file);
}

static void cxx_has_the_users_lines(void **state)
{
    AUTO(image) *image = fixture_open(*state);
    struct source_place place = place_of_first(image, "mesh::through_lambda(*", SITE_GATHER);
    assert_place(place, "@lambda");
    assert_contains(place.inlined, "operator()");

    place = place_of_first(image, "mesh::through_wrappers(int const*)", SITE_LOAD);
    assert_place(place, "@wrappers");
    assert_null(place.inlined);

    assert_place(image_function_place(image, function_named(image, "*relax*.*omp_*")), "@region");
    place = place_of_first(image, "void std::__introsort_loop<*", SITE_LOAD);
    assert_contains(place.file, "/include/c++/");
}

static void fortran_has_the_programmers_names(void **state)
{
    (void)state;
    AUTO(image) *image = fixture_open("gfortran");
    const char *names[] = {"solver::step", "show", "demo", "demo._omp_fn.0"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_non_null(image_function_place(image, function_named(image, names[i])).file);
    assert_place(image_function_place(image, function_named(image, "clear")), "@clear");
    assert_place(image_function_place(image, function_named(image, "solver::step._omp_fn.0")),
                 "@region");
}

/* The supplement lies where the file says, so libdw would find it if it were let. */
static void a_supplement_is_never_opened_unasked(void **state)
{
    (void)state;
    g_autoptr(GBytes) bytes = fixture_bytes("dwz");
    AUTO(image) *image = open_alone(bytes, NULL);
    struct source_place place = place_of_first(image, "through_header", SITE_GATHER);
    assert_int_not_equal(place.line, 0);
    assert_null(place.inlined);
}

static void split_dwarf_gives_lines_without_its_dwo_file(void **state)
{
    (void)state;
    AUTO(image) *image = fixture_open("gcc-split");
    struct source_place place = place_of_first(image, "through_header", SITE_GATHER);
    assert_true(g_str_has_suffix(place.file, "intrin.h"));
    assert_null(place.inlined);
}

static void a_debug_file_is_sought_by_id_and_then_by_name(void **state)
{
    (void)state;
    g_autoptr(GBytes) binary = fixture_bytes("separate");
    GBytes *parts[IMAGE_PART_COUNT] = {binary};
    g_autofree char *id = debug_build_id(binary);
    assert_int_equal(strlen(id), 40);
    g_autofree char *expected =
        g_strdup_printf("/usr/lib/debug/.build-id/%.2s/%s.debug /opt/bin/separate.debug "
                        "/opt/bin/.debug/separate.debug /usr/lib/debug/opt/bin/separate.debug",
                        id, id + 2);
    g_auto(GStrv) paths = debug_candidates(parts, IMAGE_DEBUG, "/opt/bin/separate");
    g_autofree char *joined = g_strjoinv(" ", paths);
    assert_string_equal(joined, expected);

    g_autoptr(GBytes) complete = fixture_bytes("gcc");
    parts[IMAGE_BINARY] = complete;
    for (enum image_part part = IMAGE_DEBUG; part < IMAGE_PART_COUNT; part++) {
        g_auto(GStrv) none = debug_candidates(parts, part, "/opt/bin/gcc");
        assert_null(none[0]);
    }
}

static void only_the_right_debug_file_matches(void **state)
{
    (void)state;
    static const struct {
        const char *binary, *candidate;
        enum image_part part;
        bool matches;
    } cases[] = {
        {"separate", "separate.debug", IMAGE_DEBUG, true},
        {"separate", "gcc-dwarf4", IMAGE_DEBUG, false},
        {"separate", "separate", IMAGE_DEBUG, false},
        {"separate-no-id", "separate-no-id.debug", IMAGE_DEBUG, true},
        {"separate-no-id", "separate.debug", IMAGE_DEBUG, false},
        {"dwz", "dwz.common", IMAGE_SUPPLEMENT, true},
        {"dwz", "dwz.twin", IMAGE_SUPPLEMENT, false},
        {"dwz5", "dwz5.common", IMAGE_SUPPLEMENT, true},
        {"dwz5", "dwz5.twin", IMAGE_SUPPLEMENT, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GBytes) binary = fixture_bytes(cases[i].binary);
        g_autoptr(GBytes) candidate = fixture_bytes(cases[i].candidate);
        GBytes *parts[IMAGE_PART_COUNT] = {binary};
        assert_int_equal(debug_matches(parts, cases[i].part, candidate), cases[i].matches);
    }
}

#define ON(test, fixture)                                                                          \
    ((struct CMUnitTest){#test ": " fixture, test, NULL, NULL, (char *)(fixture)})

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON(program_has_its_lines_and_regions, "gcc"),
        ON(program_has_its_lines_and_regions, "gcc-dwarf2"),
        ON(program_has_its_lines_and_regions, "gcc-dwarf3.so"),
        ON(program_has_its_lines_and_regions, "gcc-dwarf4"),
        ON(program_has_its_lines_and_regions, "clang"),
        ON(program_has_its_lines_and_regions, "clang-dwarf4"),
        ON(program_has_its_lines_and_regions, "compressed"),
        ON(program_has_its_lines_and_regions, "compressed-gnu"),
        ON(program_has_its_lines_and_regions, "compressed-zstd"),
        ON(program_has_its_lines_and_regions, "separate"),
        ON(program_has_its_lines_and_regions, "separate-no-id"),
        ON(program_has_its_lines_and_regions, "dwz"),
        ON(program_has_its_lines_and_regions, "dwz5"),
        ON(cxx_has_the_users_lines, "g++"),
        ON(cxx_has_the_users_lines, "clang++"),
        cmocka_unit_test(fortran_has_the_programmers_names),
        cmocka_unit_test(a_supplement_is_never_opened_unasked),
        cmocka_unit_test(split_dwarf_gives_lines_without_its_dwo_file),
        cmocka_unit_test(a_debug_file_is_sought_by_id_and_then_by_name),
        cmocka_unit_test(only_the_right_debug_file_matches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
