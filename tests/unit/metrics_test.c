/* The metric table, and the counters that its metrics are given. */
#include "tests/unit/events_fixtures.h"

#include "events_knc/groups.h"
#include "events_knc/knc_table.h"
#include "host/stat/estimates.h"
#include "host/stat/wishes.h"

static GPtrArray *terms_of(const struct processor *processor, const char *events,
                           const char *groups)
{
    g_autoptr(GError) error = NULL;
    GPtrArray *terms = wishes_resolve(&(struct wishes){processor, false, events, groups}, &error);
    if (!terms)
        fail_msg("%s", error->message);
    return terms;
}

static const struct term *named(const GPtrArray *terms, const char *name)
{
    int index = terms_find(terms, name);
    if (index < 0)
        fail_msg("there is no %s", name);
    return term_at(terms, index);
}

static void check_table(const struct processor *processor)
{
    g_autoptr(GPtrArray) terms = terms_of(processor, NULL, METRICS_ALL);
    for (const struct metric *metric = metrics_of(processor); metric->name; metric++) {
        const struct term *term = named(terms, metric->name);
        assert_ptr_equal(term->metric, metric);
        assert_null(terms_missing(terms, term));
        assert_in_range(strlen(metric->reading), 10, 64);
        assert_int_equal(!metric->threshold, !term->threshold);
        assert_int_equal(!metric->threshold, !metric->advice);
        assert_true(metric->threshold ? g_str_has_prefix(metric->threshold, metric->name)
                                      : !metric->is_verified);
        g_auto(GStrv) groups = g_strsplit(metric->groups, " ", -1);
        assert_non_null(groups[0]);
        for (char **group = groups; *group; group++)
            assert_true(g_str_equal(*group, METRICS_DEFAULT) || event_group_find(*group, NULL));
    }
}

static void every_metric_is_sound(void **state G_GNUC_UNUSED)
{
    check_table(KNC);
    check_table(SKYLAKE);
    check_table(HYBRID(0x97));
}

static void every_group_has_a_metric_on_a_card(void **state G_GNUC_UNUSED)
{
    for (const struct event_group *group = event_groups(); group->name; group++) {
        g_autoptr(GPtrArray) terms = terms_of(KNC, NULL, group->name);
        assert_int_equal(term_at(terms, terms->len - 1)->kind, TERM_METRIC);
    }
}

static void each_of_likwids_groups_leads_to_its_figure(void **state G_GNUC_UNUSED)
{
    static const char *const figures[24][2] = {
        {"CACHE", "l1_compute_ratio"},
        {"COMPUTE_TO_DATA_RATIO", "l2_compute_ratio"},
        {"CPI", "cpi_thread"},
        {"MEM", "bandwidth"},
        {"MEM1", "L2_DATA_WRITE_MISS_MEM_FILL"},
        {"MEM2", "L2_DATA_READ_MISS_MEM_FILL"},
        {"MEM3", "HWP_L2MISS"},
        {"MEM4", "L2_VICTIM_REQ_WITH_DATA"},
        {"MEM5", "SNP_HITM_L2"},
        {"MEM6", "L2_READ_MISS"},
        {"MEM_READ", "read_bandwidth"},
        {"MEM_WRITE", "write_bandwidth"},
        {"PAIRING", "pairing_ratio"},
        {"READ_MISS_RATIO", "l1_read_miss_ratio"},
        {"TLB", "l2_tlb_miss_rate"},
        {"TLB_L1", "l1_tlb_miss_ratio"},
        {"TLB_L2", "l2_tlb_miss_ratio"},
        {"VECTOR", "vector_intensity"},
        {"VECTOR2", "vector_stalls"},
        {"VPU_FILL_RATIO_DBL", "vector_fill_double"},
        {"VPU_PAIRING", "vector_pairing_ratio"},
        {"VPU_READ_MISS_RATIO", "vector_read_miss_ratio"},
        {"VPU_WRITE_MISS_RATIO", "vector_write_miss_ratio"},
        {"WRITE_MISS_RATIO", "l1_write_miss_ratio"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        g_autoptr(GPtrArray) terms = terms_of(KNC, NULL, figures[i][0]);
        assert_null(terms_missing(terms, named(terms, figures[i][1])));
    }
}

static void memory_traffic_comes_from_l2_events_alone(void **state G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) terms = terms_of(KNC, NULL, "bandwidth");
    for (guint i = 0; i < terms->len; i++)
        if (term_at(terms, i)->event)
            assert_int_equal(term_at(terms, i)->event->counters, KNC_COUNTER_0);
}

static void check_turn(const struct agenda *agenda, int turn)
{
    unsigned members = 0;
    for (guint i = 0; i < agenda->slots->len; i++) {
        const struct placement *placement = &agenda_slot(agenda, i)->placement;
        if (placement->turn != turn)
            continue;
        members++;
        assert_int_equal(agenda_slot(agenda, placement->leader)->placement.turn, turn);
        assert_true(placement->leader == (int)i ||
                    agenda_event(agenda, i)->counters == KNC_EITHER_COUNTER);
    }
    assert_in_range(members, 1, 2);
}

static void a_cards_turns_obey_its_counters_and_keep_ratios_together(void **state G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) terms = terms_of(KNC, NULL, METRICS_ALL);
    AUTO(agenda) *agenda = agenda_new(terms, true, false);
    for (int turn = 0; turn < (int)agenda->turns; turn++)
        check_turn(agenda, turn);
    static const char *const ratios[] = {"cpi_thread", "vector_intensity", "vector_fill_double",
                                         "l2_tlb_miss_ratio", "l2_prefetch_useful_share"};
    for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++) {
        int pair = agenda->pair_of[terms_find(terms, ratios[i])];
        assert_true(pair >= 0);
        assert_int_equal(agenda_slot(agenda, pair)->placement.turn,
                         agenda_slot(agenda, pair + 1)->placement.turn);
        assert_true(named(terms, ratios[i])->needs[agenda_slot(agenda, pair)->term]);
        assert_true(named(terms, ratios[i])->needs[agenda_slot(agenda, pair + 1)->term]);
    }
    assert_int_equal(agenda->pair_of[terms_find(terms, "remote_share")],
                     -1); /* both need counter 0 */
}

static void elsewhere_the_default_is_perfs_as_far_as_there_is_a_pmu(void **state G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) terms = terms_of(SKYLAKE, NULL, NULL);
    g_autoptr(GPtrArray) without = terms_of(NO_PMU, NULL, NULL);
    AUTO(agenda) *agenda = agenda_new(terms, false, false);
    assert_int_equal(agenda->slots->len, 8);
    assert_false(agenda_takes_turns(agenda));
    assert_non_null(terms_missing(without, named(without, "ipc")));
    assert_null(terms_missing(without, named(without, "cpus_used")));
}

static void other_processors_repeat_with_four_counters_a_run(void **state G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) terms = terms_of(SKYLAKE, NULL, "misses");
    AUTO(agenda) *agenda = agenda_new(terms, false, true);
    assert_int_equal(agenda->slots->len, 12);
    assert_int_equal(agenda_run_count(agenda), 3);
}

/* The kernel ran the pair for a quarter of the time, and the lone event for all but an instant. */
static void the_kernels_sharing_is_scaled_and_exact_counts_are_not(void **state G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) terms = terms_of(SKYLAKE, "cycles,instructions,branches", NULL);
    AUTO(agenda) *agenda = agenda_new(terms, false, false);
    AUTO(topology) *topology = topology_new();
    topology_add_cpu(topology, 0, 0);
    AUTO(ledger) *ledger = ledger_new(agenda, topology, NULL);
    static const struct wire_total readings[] = {
        {0, 1000, 1000, WIRE_NONE}, {100, 1000, 250, 0}, {300, 1000, 250, 1}, {77, 1000, 999, 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(readings); i++)
        assert_true(ledger_add(ledger, 0, &readings[i]));
    assert_false(ledger_add(ledger, 0, &(struct wire_total){.event = 3}));
    assert_false(ledger_add(ledger, 0, &(struct wire_total){.cpu = 1}));

    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func(g_free);
    estimates_add_units(units, ledger, PER_RUN, (struct period){1, 1});
    const struct estimate *estimates = ((struct stat_unit *)units->pdata[0])->estimates;
    assert_true(estimates[terms_find(terms, "cycles")].value == 400);
    assert_true(estimates[terms_find(terms, "cycles")].share == 0.25);
    assert_true(estimates[terms_find(terms, "ipc")].value == 3);
    assert_true(estimates[terms_find(terms, "branches")].value == 77);
    assert_true(estimates[terms_find(terms, "branches")].share == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_metric_is_sound),
        cmocka_unit_test(every_group_has_a_metric_on_a_card),
        cmocka_unit_test(each_of_likwids_groups_leads_to_its_figure),
        cmocka_unit_test(memory_traffic_comes_from_l2_events_alone),
        cmocka_unit_test(a_cards_turns_obey_its_counters_and_keep_ratios_together),
        cmocka_unit_test(elsewhere_the_default_is_perfs_as_far_as_there_is_a_pmu),
        cmocka_unit_test(other_processors_repeat_with_four_counters_a_run),
        cmocka_unit_test(the_kernels_sharing_is_scaled_and_exact_counts_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
