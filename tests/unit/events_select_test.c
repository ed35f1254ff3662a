/* Event lists: spellings, modifiers and errors. */
#include "tests/unit/events_fixtures.h"

#include <unistd.h>

/* Must run first: libpfm4 is initialised once. */
static void environment_neither_steers_nor_changes(void **state G_GNUC_UNUSED)
{
    g_unsetenv("LIBPFM_ENCODE_INACTIVE");
    g_setenv("LIBPFM_FORCE_PMU", "nhm", true);
    g_setenv("LIBPFM_DISABLED_PMUS", "knc", true);
    g_auto(GStrv) before = g_get_environ();
    assert_code(one(KNC, "VPU_DATA_WRITE"), 0, PERF_TYPE_RAW, 0x2001);
    assert_true(g_strv_equal((const char *const *)before, (const char *const *)environ));
}

static void knc_names_have_several_spellings(void **state G_GNUC_UNUSED)
{
    assert_string_equal(one(KNC, "KNC::hwp_l2miss")->name, "HWP_L2MISS");
    assert_string_equal(one(KNC, "memory_access_both_pipes")->name,
                        "MEMORY_ACCESSES_IN_BOTH_PIPES");
    assert_code(one(KNC, "data_write:c=2:i"), 0, PERF_TYPE_RAW, 0x02800001);
    assert_code(one(KNC, "HWP_L2HIT:e:c=1"), 0, PERF_TYPE_RAW, 0x010410c3);
}

static void lists_skip_gaps_and_repeats(void **state G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) events =
        must_select(KNC, " faults, ,DATA_READ ,,page-faults:u,r0,data_read:k,", NULL);
    assert_int_equal(events->len, 3);
    assert_string_equal(event_at(events, 0)->name, "page-faults");
    assert_string_equal(event_at(events, 1)->name, "DATA_READ");
    assert_string_equal(event_at(events, 2)->name, "DATA_READ:k");
    assert_true(event_at(events, 2)->sampled);
}

static void modifiers_set_the_modes(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *typed, *name;
        bool user, kernel, precise;
    } cases[] = {
        {"cpu-cycles", "cycles", true, false, false},
        {"cycles:k", "cycles:k", false, true, false},
        {"cycles:ku", "cycles:uk", true, true, false},
        {"cycles:ppp:u", "cycles:uppp", true, false, true},
        {"cpu-clock:p", "cpu-clock:p", true, false, false},
        {"cs", "context-switches", true, true, false},
        {"migrations", "cpu-migrations", true, true, false},
        {"l2_rqsts:miss:k", "L2_RQSTS.MISS:k", false, true, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct event *event = one(SKYLAKE, cases[i].typed);
        assert_string_equal(event->name, cases[i].name);
        assert_int_equal(event->user, cases[i].user);
        assert_int_equal(event->kernel, cases[i].kernel);
        assert_int_equal(event->may_be_precise, cases[i].precise);
    }
    assert_false(one(KNC, "DATA_READ:pp")->may_be_precise);
}

static void software_events_need_no_pmu(void **state G_GNUC_UNUSED)
{
    const struct event *timer = one(NO_PMU, "task-clock");
    assert_code(timer, 0, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    assert_int_equal(timer->source, SOURCE_TIMER);
    assert_false(timer->exact);
    assert_in_range(timer->default_period, 1000000, 1001000);
    assert_in_range(one(KNC, "cpu-clock")->default_period, 10000000, 10001000);

    const struct event *faults = one(KNC, "minor-faults");
    assert_code(faults, 0, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN);
    assert_int_equal(faults->source, SOURCE_SOFTWARE);
    assert_int_equal(faults->cause, CAUSE_ACCESS);
    assert_int_equal(faults->default_period, 1);
    assert_int_equal(faults->counters, 0);
    assert_true(faults->exact);
}

static void generic_names_on_a_card_take_its_rules(void **state G_GNUC_UNUSED)
{
    assert_int_equal(one(KNC, "cycles")->scope, SCOPE_CORE);
    assert_int_equal(one(KNC, "cache-misses")->counters, 3);
    const struct event *event = one(KNC, "llc-load-misses");
    assert_code(event, 0, PERF_TYPE_HW_CACHE, 0x10002);
    assert_int_equal(event->counters, 1);
    assert_int_equal(one(KNC, "LLC-prefetch-misses")->cause, CAUSE_PREFETCH);
    assert_int_equal(one(SKYLAKE, "cycles")->scope, SCOPE_THREAD);
    assert_int_equal(one(SKYLAKE, "LLC-load-misses")->counters, 0);
}

static void raw_codes_on_a_card_take_its_rules(void **state G_GNUC_UNUSED)
{
    const struct event *event = one(KNC, "r0x10F5");
    assert_code(event, 0, PERF_TYPE_RAW, 0x10f5);
    assert_string_equal(event->name, "r10f5");
    assert_int_equal(event->cause, CAUSE_CODE);
    assert_int_equal(event->counters, 1);
    assert_int_equal(one(KNC, "r2a")->scope, SCOPE_CORE);
    assert_int_equal(one(KNC, "r1001")->counters, 1);
    assert_int_equal(one(KNC, "rc3")->counters, 1);
    assert_int_equal(one(KNC, "r50")->counters, 3);
}

static void bad_names_say_what_is_wrong(void **state G_GNUC_UNUSED)
{
    const struct {
        const struct processor *processor;
        const char *names, *words;
    } cases[] = {
        {KNC, "L2_DATA_READ_MIS_MEM_FILL", "nearest: L2_DATA_READ_MISS_MEM_FILL"},
        {KNC, "DATA_READ,page_faults", "unknown event 'page_faults'; nearest: page-faults"},
        {NO_PMU, "mem_fill", "L2_DATA_READ_MISS_MEM_FILL"},
        {SKYLAKE, "mem_load_retired.l2mis", "nearest: MEM_LOAD_RETIRED.L2_MISS"},
        {SKYLAKE, "mem_load_retired", "missing unit mask"},
        {SKYLAKE, "r1ffffffffffffffff", "unknown event"},
        {HYBRID(0x97), "l2_rqsts.miss", "rNNNN"},
        {KNC, "DATA_READ:t", "drops that bit"},
        {KNC, "HWP_L2MISS:t=1", "drops that bit"},
        {KNC, "cycles:t", "drops that bit"},
        {KNC, "r2010f6", "drops that bit"},
        {KNC, "r4310f6", "ignores: 0x430000"},
        {KNC, "DATA_READ:k=1", "as :u, :k or :uk"},
        {KNC, "DATA_READ:nonsense", "cannot use 'DATA_READ:nonsense'"},
        {KNC, "bus-cycles", "no event for 'bus-cycles'"},
        {KNC, "skl::inst_retired", "another processor"},
        {SKYLAKE, "hsw::inst_retired", "another processor"},
        {SKYLAKE, "cycles:z", "unknown modifier"},
        {SKYLAKE, "cycles:pppp", "more precision"},
        {SKYLAKE, "cs:u", "always read 0"},
        {SKYLAKE, ":u", "names no event"},
        {SKYLAKE, "knc::", "names no event"},
        {SKYLAKE, " , ", "empty"},
        {SKYLAKE, "L2_DATA_READ_MISS_MEM_FILL",
         "must run on a card (--on mic0); on this processor sample memory fills with -e "
         "MEM_LOAD_RETIRED.L3_MISS"},
        {SKYLAKE, "knc::CPU_CLK_UNHALTED", "use -e cycles"},
        {NO_PMU, "L2_DATA_READ_MISS_MEM_FILL",
         "must run on a card (--on mic0); this machine has no PMU, so sample time with -e "
         "cpu-clock"},
        {NO_PMU, "cycles", "no PMU"},
        {NO_PMU, "r20d1", "-e cpu-clock"},
        {NO_PMU, "l2_rqsts.miss", "no PMU"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i].processor, cases[i].names, NULL, cases[i].words);
}

static void bad_groups_say_what_is_wrong(void **state G_GNUC_UNUSED)
{
    assert_refused(KNC, NULL, "fill", "the groups are fills, promoted, code");
    assert_refused(SKYLAKE, NULL, "cpi", "group 'cpi': CPU_CLK_UNHALTED is a Knights Corner event");
    assert_refused(KNC, "cycles", "cpi", "not both");
}

static void limits_are_enforced(void **state G_GNUC_UNUSED)
{
    g_autofree char *longest = g_strnfill(255, 'x'), *too_long = g_strnfill(256, 'x');
    assert_refused(KNC, longest, NULL, "unknown event");
    assert_refused(KNC, too_long, NULL, "longer than 255");

    g_autoptr(GString) list = g_string_new(NULL);
    for (unsigned i = 0; i < 128; i++)
        g_string_append_printf(list, "r%x,", i);
    g_autoptr(GPtrArray) events = must_select(SKYLAKE, list->str, NULL);
    assert_int_equal(events->len, 128);
    assert_refused(SKYLAKE, g_string_append(list, "cycles")->str, NULL, "more than 128");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(environment_neither_steers_nor_changes),
        cmocka_unit_test(knc_names_have_several_spellings),
        cmocka_unit_test(lists_skip_gaps_and_repeats),
        cmocka_unit_test(modifiers_set_the_modes),
        cmocka_unit_test(software_events_need_no_pmu),
        cmocka_unit_test(generic_names_on_a_card_take_its_rules),
        cmocka_unit_test(raw_codes_on_a_card_take_its_rules),
        cmocka_unit_test(bad_names_say_what_is_wrong),
        cmocka_unit_test(bad_groups_say_what_is_wrong),
        cmocka_unit_test(limits_are_enforced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
