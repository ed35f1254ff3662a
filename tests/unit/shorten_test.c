
#include "tests/unit/assertions.h"

#include <glib.h>
#include <locale.h>

#include "host/render/shorten.h"

static void names_lose_their_least_telling_parts_first(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *name;
        size_t width;
        const char *expected;
    } cases[] = {
        {"mesh::relax<double>(int, int)", 29, "mesh::relax<double>(int, int)"},
        {"mesh::relax<std::pair<int, int> >(int)._omp_fn.1", 28, "mesh::relax<…>(…)._omp_fn.1"},
        {"mesh::relax<double>(int)._omp_fn.1", 22, "…relax<…>(…)._omp_fn.1"},
        {"mesh::relax<double>(int)._omp_fn.1", 14, "relax<…mp_fn.1"},
        {"mesh::operator<<(stream&, grid const&)", 20, "mesh::operator<<(…)"},
        {"grid<double>::operator()(int, int)", 22, "grid<…>::operator()(…)"},
        {"格子格子格子格子", 9, "格子…格子"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shortened = shorten_function(cases[i].name, cases[i].width);
        assert_string_equal(shortened, cases[i].expected);
        for (size_t width = 1; width < 50; width++) {
            g_autofree char *any = shorten_function(cases[i].name, width);
            assert_in_range(shorten_width(any), 1, width);
        }
    }
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lose_their_least_telling_parts_first)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
