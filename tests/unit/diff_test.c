#include "tests/unit/assertions.h"

#include <math.h>

#include <glib.h>

#include "host/diff/change.h"
#include "host/diff/line_match.h"

/* The chance that Student's |t| exceeds a value, by integrating its density. */
static double tail_of(double value, double freedom)
{
    const int steps = 20000;
    double scale = exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(freedom * M_PI);
    double inside = 0, width = value / steps;
    for (int i = 0; i < steps; i++)
        inside += scale * pow(1 + pow((i + 0.5) * width, 2) / freedom, -(freedom + 1) / 2) * width;
    return 1 - 2 * inside;
}

static void quantiles_give_their_chances(G_GNUC_UNUSED void **state)
{
    assert_float_equal(change_quantile(0.05, 0), 1.96, 0.002);
    for (unsigned freedom = 5; freedom < 100; freedom *= 2) {
        for (int power = 1; power <= 4; power++) {
            double chance = pow(0.1, power);
            assert_float_equal(tail_of(change_quantile(chance, freedom), freedom) / chance, 1, 0.2);
        }
    }
}

static struct readings draw(GRand *random, unsigned runs, double mean, double deviation)
{
    struct readings readings = {runs};
    for (unsigned i = 0; i < runs; i++) {
        double normal =
            sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * M_PI * g_rand_double(random));
        readings_add(&readings, mean + deviation * normal, 0);
    }
    return readings;
}

/* With a deviation of 3 assumed. */
static double alarm_rate(unsigned runs, double change, double deviation)
{
    const int trials = 4000;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int alarms = 0;
    for (int trial = 0; trial < trials; trial++) {
        struct readings before = draw(random, runs, 100, deviation);
        struct readings after = draw(random, runs, 100 + change, deviation);
        alarms += fabs(readings_mean(&after) - readings_mean(&before)) >
                  change_margin(&before, &after, 3, 0.02);
    }
    return (double)alarms / trials;
}

static void repeats_correct_a_wrong_assumption(G_GNUC_UNUSED void **state)
{
    assert_float_equal(alarm_rate(1, 0, 3), 0.02, 0.007);
    assert_true(alarm_rate(1, 0, 10) > 0.4);
    assert_true(alarm_rate(5, 0, 10) < 0.07);
    assert_true(alarm_rate(1, 5, 1) < 0.01);
    assert_true(alarm_rate(5, 5, 1) > 0.95);
}

enum { LOOP = 0x300, STORE = 0x1c00, GATHER = 0xe009, LOAD = 0x18008, CALL = 0x60000 };

#define LINES(...)                                                                                 \
    (const struct line_print[]){__VA_ARGS__},                                                      \
        sizeof((const struct line_print[]){__VA_ARGS__}) / sizeof(struct line_print)

static void expect_partners(const struct line_print *before, uint32_t before_count,
                            const struct line_print *after, uint32_t after_count, const char *lines)
{
    g_autofree int32_t *partners = line_match(before, before_count, after, after_count);
    g_autoptr(GString) found = g_string_new(NULL);
    for (uint32_t i = 0; i < before_count; i++)
        g_string_append_printf(found, " %u", partners[i] < 0 ? 0 : after[partners[i]].line);
    assert_string_equal(found->str + 1, lines);
}

static void lines_follow_edits(G_GNUC_UNUSED void **state)
{
    /* Shifted, with a line put in before one that changed */
    expect_partners(LINES({3, LOOP}, {4, GATHER}, {5, STORE}),
                    LINES({13, LOOP}, {14, CALL}, {15, LOAD}, {16, STORE}), "13 15 16");
    /* Twins keep their order and distance */
    expect_partners(LINES({3, LOAD}, {4, LOAD}, {8, LOAD}), LINES({4, LOAD}, {5, LOAD}, {9, LOAD}),
                    "4 5 9");
    /* Deleted */
    expect_partners(LINES({3, LOOP}, {4, GATHER}, {5, STORE}), LINES({3, LOOP}, {4, STORE}),
                    "3 0 4");
    /* Swapped */
    expect_partners(LINES({3, LOOP}, {4, GATHER}, {5, STORE}, {6, CALL}),
                    LINES({3, LOOP}, {4, STORE}, {5, GATHER}, {6, CALL}), "3 5 4 6");
}

static void a_huge_function_is_matched_by_distance(G_GNUC_UNUSED void **state)
{
    enum { COUNT = 50000 };
    g_autofree struct line_print *lines = g_new(struct line_print, 2 * COUNT);
    for (unsigned i = 0; i < 2 * COUNT; i++)
        lines[i] = (struct line_print){3 * i + 1, LOOP};
    g_autofree int32_t *partners = line_match(lines, COUNT, lines + COUNT, COUNT - 1);
    assert_int_equal(partners[COUNT - 2], COUNT - 2);
    assert_int_equal(partners[COUNT - 1], LINE_UNMATCHED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(quantiles_give_their_chances),
                                       cmocka_unit_test(repeats_correct_a_wrong_assumption),
                                       cmocka_unit_test(lines_follow_edits),
                                       cmocka_unit_test(a_huge_function_is_matched_by_distance)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
