/* Defaults and native events, which depend on the target's processor and never on this one. */
#include "tests/unit/events_fixtures.h"

static void card_samples_fills_and_counts_code_misses(void **state G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) events = must_select(INTEL(11, 1), NULL, NULL);
    assert_int_equal(events->len, 2);
    const struct event *fills = event_at(events, 0), *code = event_at(events, 1);
    assert_string_equal(fills->name, "L2_DATA_READ_MISS_MEM_FILL");
    assert_int_equal(fills->default_period, 10007);
    assert_true(fills->sampled && fills->user && !fills->kernel && !fills->may_be_precise);
    assert_string_equal(code->name, "CODE_CACHE_MISS");
    assert_false(code->sampled);
}

static void other_processors_sample_their_fill_event(void **state G_GNUC_UNUSED)
{
    const struct {
        const struct processor *processor;
        const char *name;
        uint64_t config;
        bool precise;
    } cases[] = {
        {INTEL(6, 0x1a), "MEM_LOAD_RETIRED.LLC_MISS", 0x10cb, true},
        {INTEL(6, 0x2a), "MEM_LOAD_UOPS_MISC_RETIRED.LLC_MISS", 0x02d4, true},
        {INTEL(6, 0x2d), "MEM_LOAD_UOPS_RETIRED.LLC_MISS", 0x20d1, false},
        {INTEL(6, 0x3f), "MEM_LOAD_UOPS_RETIRED.L3_MISS", 0x20d1, true},
        {INTEL(6, 0x57), "MEM_UOPS_RETIRED.L2_MISS_LOADS", 0x0404, true},
        {INTEL(6, 0xad), "MEM_LOAD_RETIRED.L3_MISS", 0x20d1, true},
        {INTEL(6, 0x97), "MEM_LOAD_RETIRED.L3_MISS", 0x20d1, true}, /* no small cores */
        {INTEL(6, 0xbe), "MEM_LOAD_UOPS_RETIRED.DRAM_HIT", 0x80d1, true},
        {INTEL(6, 0xaf), "MEM_LOAD_UOPS_L3_MISS_RETIRED.LOCAL_DRAM", 0x01d3, true},
        {AMD(0x17, 0x31), "ls_refills_from_sys.dram_io_all", 0x4843, false},
        {AMD(0x1a, 0x02), "ls_dmnd_fills_from_sys.dram_io_all", 0x4843, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct event *event = one(cases[i].processor, NULL);
        assert_string_equal(event->name, cases[i].name);
        assert_code(event, 0, PERF_TYPE_RAW, cases[i].config);
        assert_int_equal(event->may_be_precise, cases[i].precise);
        assert_int_equal(event->counters, 0);
    }
}

static void fill_codes_agree_with_libpfm(void **state G_GNUC_UNUSED)
{
    const struct {
        const struct processor *processor;
        const char *name;
    } cases[] = {
        {INTEL(6, 0x2c), "MEM_LOAD_RETIRED:L3_MISS"},
        {INTEL(6, 0x3e), "MEM_LOAD_UOPS_RETIRED:L3_MISS"},
        {INTEL(6, 0x55), "skx::MEM_LOAD_RETIRED:L3_MISS:c=0"},
        {INTEL(6, 0x85), "MEM_UOPS_RETIRED:L2_MISS_LOADS:c=0"},
        {INTEL(6, 0x5c), "MEM_LOAD_UOPS_RETIRED:DRAM_HIT:c=0"},
        {AMD(0x19, 0x01), "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:MEM_IO_LCL:MEM_IO_RMT"},
        {AMD(0x19, 0x11), "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:DRAM_IO_NEAR:DRAM_IO_FAR"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint64_t config = one(cases[i].processor, cases[i].name)->codes[0].config;
        assert_code(one(cases[i].processor, NULL), 0, PERF_TYPE_RAW, config);
    }
}

static void unknown_processors_fall_back(void **state G_GNUC_UNUSED)
{
    const struct processor *unknown[] = {INTEL(6, 0), INTEL(6, 0x15e), INTEL(19, 1), AMD(0x15, 1),
                                         AMD(11, 1)};
    for (size_t i = 0; i < G_N_ELEMENTS(unknown); i++) {
        const struct event *event = one(unknown[i], NULL);
        assert_string_equal(event->name, "cache-misses");
        assert_code(event, 0, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES);
    }
    assert_string_equal(one(NO_PMU, NULL)->name, "cpu-clock");
    struct processor card = *KNC;
    card.has_pmu = false;
    assert_string_equal(one(&card, NULL)->name, "cpu-clock");
}

static void each_core_type_has_its_own_code(void **state G_GNUC_UNUSED)
{
    const struct event *event = one(HYBRID(0x97), NULL);
    assert_string_equal(event->name, "MEM_LOAD_RETIRED.L3_MISS+MEM_LOAD_UOPS_RETIRED.DRAM_HIT");
    assert_code(event, 0, 10, 0x80d1);
    assert_code(event, 1, 4, 0x20d1);

    event = one(HYBRID(0x97), "LLC-load-misses");
    assert_code(event, 0, PERF_TYPE_HW_CACHE, 0xa00010002);
    assert_code(event, 1, PERF_TYPE_HW_CACHE, 0x400010002);
    assert_code(one(HYBRID(0x97), "rc0"), 0, 10, 0xc0);
    assert_code(one(HYBRID(0x97), "faults"), 1, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
}

static void core_types_without_the_event_are_left_out(void **state G_GNUC_UNUSED)
{
    const struct event *event = one(HYBRID(0x97), "mem_load_retired.l3_miss");
    assert_false(event->codes[0].available);
    assert_code(event, 1, 4, 0x20d1);

    struct processor arrow_lake = *HYBRID(0xc5);
    arrow_lake.core_types[2] = (struct core_type){"cpu_lowpower", 11};
    arrow_lake.core_types[3] = (struct core_type){"cpu_other", 12};
    arrow_lake.core_type_count = 4;
    event = one(&arrow_lake, NULL);
    assert_code(event, 0, 10, 0x02d4);
    assert_code(event, 2, 11, 0x02d4);
    assert_false(event->codes[3].available);
}

static void native_names_follow_the_target(void **state G_GNUC_UNUSED)
{
    assert_code(one(INTEL(6, 0x1a), "l2_rqsts.miss"), 0, PERF_TYPE_RAW, 0xaa24);
    assert_code(one(SKYLAKE, "l2_rqsts.miss"), 0, PERF_TYPE_RAW, 0x3f24);
    assert_refused(AMD(0x19, 1), "l2_rqsts.miss", NULL, "unknown event");
    assert_code(one(SKYLAKE, "CPU_CLK_UNHALTED"), 0, PERF_TYPE_RAW, 0x3c);
    assert_int_equal(one(SKYLAKE, "offcore_response_0:dmnd_data_rd")->codes[0].config1, 0x10001);
    assert_true(one(SKYLAKE, "mem_load_retired.l2_miss")->may_be_precise);
}

static void native_events_have_a_cause(void **state G_GNUC_UNUSED)
{
    assert_int_equal(one(SKYLAKE, "mem_load_retired.l2_miss")->cause, CAUSE_READ);
    assert_int_equal(one(SKYLAKE, "mem_inst_retired.all_stores")->cause, CAUSE_WRITE);
    assert_int_equal(one(SKYLAKE, "longest_lat_cache.miss")->cause, CAUSE_ACCESS);
    assert_int_equal(one(SKYLAKE, "frontend_retired.l2_miss")->cause, CAUSE_CODE);
    assert_int_equal(one(SKYLAKE, "br_misp_retired.all_branches")->cause, CAUSE_BRANCH);
    assert_int_equal(one(SKYLAKE, "cycle_activity.stalls_l3_miss")->cause, CAUSE_ANY);
    assert_int_equal(one(AMD(0x19, 1), NULL)->cause, CAUSE_ACCESS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(card_samples_fills_and_counts_code_misses),
        cmocka_unit_test(other_processors_sample_their_fill_event),
        cmocka_unit_test(fill_codes_agree_with_libpfm),
        cmocka_unit_test(unknown_processors_fall_back),
        cmocka_unit_test(each_core_type_has_its_own_code),
        cmocka_unit_test(core_types_without_the_event_are_left_out),
        cmocka_unit_test(native_names_follow_the_target),
        cmocka_unit_test(native_events_have_a_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
