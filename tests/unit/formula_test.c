#include "tests/unit/assertions.h"

#include <math.h>
#include <sched.h>

#include "host/base/error.h"
#include "host/base/formula.h"

static const char *const names[] = {"six", "zero", "null", "page-faults", "kind", "six", NULL};

/* This must be the first to make a formula. */
static void openmp_settings_do_not_pin_the_caller(G_GNUC_UNUSED void **state)
{
    cpu_set_t before, after;
    g_setenv("OMP_PROC_BIND", "true", true);
    sched_getaffinity(0, sizeof before, &before);
    AUTO(formula) *formula = formula_new("1", names, NULL);
    assert_non_null(formula);
    sched_getaffinity(0, sizeof after, &after);
    assert_true(CPU_EQUAL(&before, &after));
    assert_string_equal(g_getenv("OMP_PROC_BIND"), "true");
}

static void values_are_computed(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"six * 2 + 1", 13},
        {"page_faults / six", 5},
        {"six > 5 && !zero && zero != 1", 1},
        {"six > 500% && six<=600%", 1},
        {"max(six, 0x10) + abs(-1e1)", 26},
        {"(six > 1) == true", 1},
        {"kind == \"a = b || c\"", 1},
        {"kind == 'load' || kind == ''", 0},
        {"zero ? six / zero : 7", 7},
        {"null * 0", NAN},
        {"null != 1", NAN},
        {"six / zero", NAN},
        {"zero / zero", NAN},
        {"six / zero > 1", NAN},
        {"1 / (1 / zero)", NAN},
        {"six < 1 / 0", NAN},
        {"sqrt(-six) < 1", NAN},
    };
    const double values[] = {6, 0, NAN, 30, formula_value_of_text("a = b || c"), 99};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        AUTO(formula) *formula = formula_new(cases[i].text, names, &error);
        if (!formula)
            fail_msg("%s", error->message);
        for (int again = 0; again < 2; again++) {
            double value = formula_value(formula, values);
            if (isnan(cases[i].value) ? !isnan(value) : value != cases[i].value)
                fail_msg("%s gave %g", cases[i].text, value);
        }
    }
}

static void mistakes_are_usage_errors(G_GNUC_UNUSED void **state)
{
    g_autofree char *long_text = g_strnfill(FORMULA_LENGTH_LIMIT + 1, '1');
    const char *const cases[][2] = {
        {"six + sox", "unknown name 'sox'"},
        {"kind == load", "page_faults, kind"},
        {"six >", "cannot read 'six >': "},
        {"(six", "parenthesis"},
        {"kind == \"load", "cannot read"},
        {"six six", "cannot read"},
        {"six = 1", "compare with =="},
        {"six > 0,5", "comma"},
        {" ", "empty"},
        {long_text, "at most"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(formula_new(cases[i][0], names, &error));
        assert_int_equal(error->code, ERROR_USAGE);
        assert_contains(error->message, cases[i][1]);
    }
}

static void only_outermost_alternatives_are_split(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {{"a||b && c || d", "a;b && c ; d"},
                                           {"(a || b) && c", "(a || b) && c"},
                                           {"a == '||(' || b", "a == '||(' ; b"},
                                           {"a || b ? c : d", "a || b ? c : d"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) parts = formula_alternatives(cases[i][0]);
        g_autofree char *joined = g_strjoinv(";", parts);
        assert_string_equal(joined, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(openmp_settings_do_not_pin_the_caller),
                                       cmocka_unit_test(values_are_computed),
                                       cmocka_unit_test(mistakes_are_usage_errors),
                                       cmocka_unit_test(only_outermost_alternatives_are_split)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
