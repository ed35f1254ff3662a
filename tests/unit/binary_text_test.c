/* The parts of host/binary that need no file: names, paths and ranges. */
#include "tests/unit/binary_fixtures.h"

#include <signal.h>

#include "host/binary/names.h"
#include "host/binary/ranges.h"
#include "host/binary/source_file.h"

static void symbols_become_the_programmers_names(void **state)
{
    (void)state;
    static const struct {
        enum language language;
        const char *symbol, *name;
    } cases[] = {
        {LANGUAGE_UNKNOWN, "_ZN1n1fEPdi", "n::f(double*, int)"},
        {LANGUAGE_UNKNOWN, "_Z1fv._omp_fn.1", "f()._omp_fn.1"},
        {LANGUAGE_UNKNOWN, "_Z1fv@@V1", "f()"},
        {LANGUAGE_UNKNOWN, "clock_gettime@GLIBC_2.2.5", "clock_gettime"},
        {LANGUAGE_UNKNOWN, "_Zbroken", "_Zbroken"},
        {LANGUAGE_UNKNOWN, "d", "d"},
        {LANGUAGE_UNKNOWN, "__mesh_MOD_refine", "mesh::refine"},
        {LANGUAGE_UNKNOWN, "__mesh.part_MOD_refine.cold", "mesh.part::refine.cold"},
        {LANGUAGE_UNKNOWN, "mesh_mp_refine_", "mesh::refine"},
        {LANGUAGE_UNKNOWN, "dgemm_", "dgemm_"},
        {LANGUAGE_UNKNOWN, "MAIN__", "MAIN__"},
        {LANGUAGE_FORTRAN, "dgemm_", "dgemm"},
        {LANGUAGE_FORTRAN, "inner.3", "inner"},
        {LANGUAGE_OTHER, "length_", "length_"},
        {LANGUAGE_OTHER, "big_mp_add_", "big_mp_add_"},
        {LANGUAGE_OTHER, "helper.3", "helper.3"},
        {LANGUAGE_OTHER, "L__Z1fv_16__par_loop0_2_5", "f().par_loop0_2_5"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name =
            name_for_display(cases[i].symbol, (struct name_context){.language = cases[i].language});
        assert_string_equal(name, cases[i].name);
    }
}

static void a_name_that_doubles_at_each_step_stays_mangled(void **state)
{
    (void)state;
    g_autoptr(GString) symbol = g_string_new("_Z1f1AIiiE");
    for (const char *part = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *part; part++)
        g_string_append_printf(symbol, "S_IS%c_S%c_E", *part, *part);
    g_autofree char *name = name_for_display(symbol->str, (struct name_context){0});
    assert_string_equal(name, symbol->str);
}

/* The pack is empty, so each look for it walks the whole type and prints nothing. */
static void a_name_that_takes_for_ever_stays_mangled(void **state)
{
    (void)state;
    g_autoptr(GString) symbol = g_string_new("_Z1fIJEEvDp1BI1AIiiE");
    for (const char *part = "23456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *part; part++)
        g_string_append_printf(symbol, "S1_IS%c_S%c_S%c_E", *part, *part, *part);
    g_string_append(symbol, "T_E");

    /* As in the thread of record --live. */
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    g_autofree char *name = name_for_display(symbol->str, (struct name_context){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    assert_string_equal(name, symbol->str);
}

static void system_headers_are_told_from_the_users(void **state)
{
    (void)state;
    static const struct {
        const char *header, *includer;
        bool is_system;
    } cases[] = {
        {"/usr/include/c++/12/bits/stl_vector.h", "/usr/src/app/main.cpp", true},
        {"/opt/gcc/lib/gcc/x86_64-linux-gnu/12/include/avx2intrin.h", "/opt/main.c", true},
        {"/usr/lib/llvm-14/lib/clang/14.0.6/include/avx512fintrin.h", "/app/main.c", true},
        {"/opt/intel/composer_xe_2015.3.187/compiler/include/complex", "/app/main.c", true},
        {"/sw/compilers_and_libraries_2016/linux/compiler/include/math.h", "/app/main.c", true},
        {"/sw/icc/include/micvec.h", "/app/main.c", true},
        {"/usr/linux-k1om-4.7/linux-k1om/usr/include/stdlib.h", "/app/main.c", true},
        {"/usr/src/app/include/pick.h", "/usr/src/app/src/main.c", false},
        {"/usr/local/src/app/pick.h", "/usr/local/src/app/main.c", false},
        {"/opt/intel/app/include/myintrin.h", "/opt/intel/app/main.c", false},
        {"/home/me/compiler/include/pick.h", "/home/me/compiler/src/main.c", false},
        {"/usr/include/app/pick.h", "/usr/include/app/main.c", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (source_file_is_system(cases[i].header, cases[i].includer) != cases[i].is_system)
            fail_msg("wrong about %s", cases[i].header);
}

static void paths_do_not_depend_on_the_current_directory(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"/app/build", "../src/a.c", "/app/src/a.c"},
        {"/app", "/usr/bin/../include/a.h", "/usr/include/a.h"},
        {"./string", "./string/a.c", "./string/a.c"},
        {NULL, "a.c", "a.c"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = source_file_path(cases[i][0], cases[i][1]);
        assert_string_equal(path, cases[i][2]);
    }
}

static void flattening_keeps_the_highest_value_at_each_address(void **state)
{
    (void)state;
    enum { SIZE = 200 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int count = 0; count < 100; count++) {
        uint32_t expected[SIZE] = {0};
        g_autoptr(GArray) ranges = ranges_new();
        for (int i = 0; i < count; i++) {
            int start = g_rand_int_range(random, 0, SIZE);
            int end = g_rand_int_range(random, 0, SIZE);
            uint32_t value = g_rand_int_range(random, 1, 50);
            ranges_add(ranges, start, end, value);
            for (int at = start; at < end; at++)
                expected[at] = MAX(expected[at], value);
        }
        ranges_flatten(ranges);
        for (int at = 0; at < SIZE; at++) {
            const struct range *range = ranges_find(ranges, at);
            assert_int_equal(range ? range->value : 0, expected[at]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_become_the_programmers_names),
        cmocka_unit_test(a_name_that_doubles_at_each_step_stays_mangled),
        cmocka_unit_test(a_name_that_takes_for_ever_stays_mangled),
        cmocka_unit_test(system_headers_are_told_from_the_users),
        cmocka_unit_test(paths_do_not_depend_on_the_current_directory),
        cmocka_unit_test(flattening_keeps_the_highest_value_at_each_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
