#include "tests/unit/assertions.h"

#include <math.h>

#include <glib.h>

#include "host/profile/statistics.h"

enum { RUNS = 300 };

/* How many runs are called imbalanced, where the last thread has `ramp` times the first's rate. */
static int claims(unsigned threads, double mean, double ramp)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int claimed = 0;
    for (int run = 0; run < RUNS; run++) {
        struct counts counts = {.number = threads};
        for (unsigned thread = 0; thread < threads; thread++) {
            double left = mean * (1 + (ramp - 1) * thread / (threads - 1)), count = 0;
            while ((left += log(g_rand_double(random))) > 0)
                count++;
            counts.sum += count;
            counts.sum_of_squares += count * count;
            counts.largest = fmax(counts.largest, count);
        }
        claimed += statistics_differ(counts);
    }
    return claimed;
}

static void equal_threads_are_hardly_ever_called_imbalanced(G_GNUC_UNUSED void **state)
{
    assert_in_range(claims(244, 1, 1), 0, RUNS / 100);
    assert_in_range(claims(244, 20, 1), 0, RUNS / 100);
    assert_in_range(claims(2, 100, 1), 0, RUNS / 100);
}

static void a_ramp_is_found_even_with_few_samples_a_thread(G_GNUC_UNUSED void **state)
{
    assert_int_equal(claims(244, 5, 4), RUNS);
    assert_int_equal(claims(2, 200, 2), RUNS);
}

static void a_share_interval_has_wilsons_bounds(G_GNUC_UNUSED void **state)
{
    assert_float_equal(statistics_share_interval(0.5, 100).low, 0.4038, 1e-4);
    assert_float_equal(statistics_share_interval(1, 10).low, 0.7225, 1e-4);
    assert_float_equal(statistics_share_interval(0, 10).high, 0.2775, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_threads_are_hardly_ever_called_imbalanced),
        cmocka_unit_test(a_ramp_is_found_even_with_few_samples_a_thread),
        cmocka_unit_test(a_share_interval_has_wilsons_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
