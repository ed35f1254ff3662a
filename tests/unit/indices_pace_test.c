/* The pace of bursts, over runs that no test could wait for. */

#include "tests/unit/assertions.h"

#include <glib.h>

#include "host/record/indices_pace.h"
#include "mic_agent/wire.h"

static const double period_ns = PACE_PERIOD_US * 1e3;

struct simulation {
    struct pace pace;
    struct site_pace sites[PACE_SITE_LIMIT];
    double vector_ns;
    unsigned misses_in_ten, visits;
    double cost_ns, vectors[PACE_SITE_LIMIT];
};

static void visit(struct simulation *run, unsigned site, double price_ns)
{
    unsigned asked = run->sites[site].burst_size;
    assert_in_range(asked, 1, WIRE_BURST_LIMIT);
    unsigned read = run->visits++ % 10 < run->misses_in_ten ? 0 : asked;
    double cost_ns = (read + 2) * run->vector_ns;
    pace_settle(&run->pace, &run->sites[site],
                &(struct pace_result){asked, read, price_ns, cost_ns});
    run->cost_ns += cost_ns;
    run->vectors[site] += read;
}

/* Counts anew for a stretch in which some sites are hot, each half as much as the one before. */
static void simulate(struct simulation *run, unsigned first, unsigned count, double seconds)
{
    memset(run->vectors, 0, sizeof run->vectors);
    run->cost_ns = 0;
    struct site_pace *hot[PACE_SITE_LIMIT];
    for (unsigned i = 0; i < count; i++) {
        hot[i] = &run->sites[first + i];
        hot[i]->heat = 256 >> i;
    }
    for (int period = 0; period < seconds * 1e9 / period_ns; period++) {
        double price_ns = pace_plan(&run->pace, hot, count, period_ns);
        for (unsigned i = 0; i < count; i++)
            for (unsigned burst = 0; burst < hot[i]->bursts; burst++)
                visit(run, first + i, price_ns);
    }
}

static void each_doubling_of_a_run_reads_enough(G_GNUC_UNUSED void **state)
{
    struct simulation run = {.vector_ns = 50e3};
    simulate(&run, 0, 1, 1);
    assert_true(run.vectors[0] >= 300);
    for (int seconds = 1; seconds < 10000; seconds *= 2) {
        simulate(&run, 0, 1, seconds);
        assert_true(run.vectors[0] >= 190);
        assert_true(seconds < 16 || run.cost_ns < 0.002 * seconds * 1e9);
    }
}

static void the_budget_holds_at_any_price(G_GNUC_UNUSED void **state)
{
    for (int vector_us = 10; vector_us <= 640; vector_us *= 2) {
        struct simulation run = {.vector_ns = vector_us * 1e3};
        simulate(&run, 0, PACE_SITE_LIMIT, 5);
        assert_true(run.cost_ns < 0.02 * 5e9);
        assert_true(run.vectors[0] >= run.vectors[PACE_SITE_LIMIT - 1]);
    }
}

static void a_site_that_comes_late_is_read_at_once(G_GNUC_UNUSED void **state)
{
    struct simulation run = {.vector_ns = 50e3};
    simulate(&run, 0, 1, 3600);
    simulate(&run, 1, 1, 0.7);
    assert_true(run.vectors[1] >= 200);
}

static void missed_bursts_are_made_up_for(G_GNUC_UNUSED void **state)
{
    struct simulation run = {.vector_ns = 50e3, .misses_in_ten = 5};
    simulate(&run, 0, 1, 1);
    assert_true(run.vectors[0] >= 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_doubling_of_a_run_reads_enough),
        cmocka_unit_test(the_budget_holds_at_any_price),
        cmocka_unit_test(a_site_that_comes_late_is_read_at_once),
        cmocka_unit_test(missed_bursts_are_made_up_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
