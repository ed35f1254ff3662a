/* The KNC table and groups, and what holds for every event that can be listed. */
#include "tests/unit/events_fixtures.h"

#include "events_knc/groups.h"
#include "events_knc/knc_table.h"

static bool is_prime(uint64_t number)
{
    for (uint64_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return number > 1;
}

static void table_has_63_distinct_events(void **state G_GNUC_UNUSED)
{
    g_autoptr(GHashTable) configs = g_hash_table_new(NULL, NULL);
    unsigned added = 0;
    for (const struct knc_event *row = knc_events; row->name; row++) {
        assert_ptr_equal(knc_event_find(row->name), row);
        const struct event *event = one(KNC, row->name);
        assert_int_equal(event->codes[0].type, PERF_TYPE_RAW);
        assert_in_range(event->codes[0].config, 0, 0x20ff);
        assert_true(g_hash_table_add(configs, GUINT_TO_POINTER(event->codes[0].config + 1)));
        assert_in_range(strlen(event->description), 10, 90);
        added += row->added_config != 0;
    }
    assert_int_equal(g_hash_table_size(configs), 63);
    assert_int_equal(added, 4);
}

static void counters_are_the_kernels_but_for_the_code_fills(void **state G_GNUC_UNUSED)
{
    unsigned restricted = 0;
    for (const struct knc_event *row = knc_events; row->name; row++) {
        const struct event *event = one(KNC, row->name);
        bool code_fill = g_str_has_prefix(row->name, "L2_CODE_READ_MISS");
        bool held = kernel_holds_to_counter_0(event->codes[0].config);
        assert_int_equal(event->counters, held || code_fill ? 1 : 3);
        assert_int_equal(event->counters == 1, event->codes[0].config >> 8 == 0x10);
        restricted += event->counters == 1;
    }
    assert_int_equal(restricted, 23);
}

static void known_events_encode(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *name;
        uint64_t config;
        enum event_scope scope;
        enum event_cause cause;
    } known[] = {
        {"DATA_READ", 0x0000, SCOPE_THREAD, CAUSE_READ},
        {"CODE_CACHE_MISS", 0x000e, SCOPE_THREAD, CAUSE_CODE},
        {"PIPELINE_SG_AGI_STALLS", 0x0021, SCOPE_THREAD, CAUSE_GATHER},
        {"CPU_CLK_UNHALTED", 0x002a, SCOPE_CORE, CAUSE_ANY},
        {"L2_DATA_PF1_MISS", 0x0038, SCOPE_THREAD, CAUSE_PREFETCH},
        {"HWP_L2HIT", 0x10c3, SCOPE_UNKNOWN, CAUSE_ACCESS},
        {"HWP_L2MISS", 0x10c4, SCOPE_UNKNOWN, CAUSE_ACCESS},
        {"L2_STRONGLY_ORDERED_STREAMING_VSTORES_MISS", 0x10ce, SCOPE_THREAD, CAUSE_WRITE},
        {"L2_WEAKLY_ORDERED_STREAMING_VSTORE_MISS", 0x10cf, SCOPE_THREAD, CAUSE_WRITE},
        {"L2_CODE_READ_MISS_MEM_FILL", 0x10f5, SCOPE_THREAD, CAUSE_CODE},
        {"L2_DATA_READ_MISS_MEM_FILL", 0x10f6, SCOPE_THREAD, CAUSE_READ},
        {"L2_DATA_WRITE_MISS_MEM_FILL", 0x10f7, SCOPE_THREAD, CAUSE_WRITE},
        {"VPU_ELEMENTS_ACTIVE", 0x2018, SCOPE_THREAD, CAUSE_ANY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        const struct event *event = one(KNC, known[i].name);
        assert_code(event, 0, PERF_TYPE_RAW, known[i].config);
        assert_int_equal(event->scope, known[i].scope);
        assert_int_equal(event->cause, known[i].cause);
    }
}

static void listed_events_can_be_selected_by_name(void **state G_GNUC_UNUSED)
{
    const struct processor *processors[] = {KNC,          SKYLAKE,      INTEL(6, 0x57),
                                            AMD(0x19, 1), HYBRID(0x97), NO_PMU};
    for (size_t p = 0; p < G_N_ELEMENTS(processors); p++) {
        g_autoptr(GPtrArray) events = events_list(processors[p], NULL, NULL);
        g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
        assert_true(events->len >= 9);
        for (unsigned i = 0; i < events->len; i++) {
            const struct event *listed = event_at(events, i);
            assert_true(g_hash_table_add(names, listed->name));
            assert_true(listed->default_period == 1 || is_prime(listed->default_period));
            assert_true(processors[p]->has_pmu || listed->source != SOURCE_PMU);
            const struct event *selected = one(processors[p], listed->name);
            assert_string_equal(selected->name, listed->name);
            assert_int_equal(selected->codes[0].config, listed->codes[0].config);
        }
    }
}

static void search_takes_a_name_or_a_part(void **state G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) exact = events_list(KNC, "data_read", NULL);
    assert_int_equal(exact->len, 1);
    g_autoptr(GPtrArray) by_name = events_list(KNC, "mem_fill", NULL);
    assert_int_equal(by_name->len, 3);
    g_autoptr(GPtrArray) by_description = events_list(KNC, "Gathers", NULL);
    assert_string_equal(event_at(by_description, 0)->name, "PIPELINE_SG_AGI_STALLS");

    g_autoptr(GError) error = NULL;
    assert_null(events_list(KNC, "HWP_L2MIS_", &error));
    assert_error_says(error, "nearest: HWP_L2MISS");
}

static void groups_select_their_members(void **state G_GNUC_UNUSED)
{
    for (const struct event_group *group = event_groups(); group->name; group++) {
        g_autoptr(GPtrArray) events = must_select(KNC, NULL, group->name);
        g_autofree char *list = g_strjoin(",", group->sampled, group->counted, NULL);
        g_auto(GStrv) members = g_strsplit(list, ",", -1);
        assert_int_equal(events->len, g_strv_length(members));
        for (unsigned i = 0; i < events->len; i++)
            assert_string_equal(event_at(events, i)->name, members[i]);
        assert_true(event_at(events, 0)->sampled);
    }
    g_autoptr(GPtrArray) promoted = must_select(KNC, NULL, "Promoted");
    assert_code(event_at(promoted, 1), 0, PERF_TYPE_RAW, 0x000e);
    assert_true(event_at(promoted, 1)->sampled);
    g_autoptr(GPtrArray) code = must_select(KNC, NULL, "code");
    assert_code(event_at(code, 0), 0, PERF_TYPE_RAW, 0x10f5);
    assert_code(event_at(code, 1), 0, PERF_TYPE_RAW, 0x10f0);
}

static void sources_and_scopes_have_names(void **state G_GNUC_UNUSED)
{
    assert_string_equal(event_source_name(SOURCE_PMU), "pmu");
    assert_string_equal(event_source_name(SOURCE_IMPORT), "import");
    assert_string_equal(event_scope_name(SCOPE_CORE), "core");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(table_has_63_distinct_events),
        cmocka_unit_test(counters_are_the_kernels_but_for_the_code_fills),
        cmocka_unit_test(known_events_encode),
        cmocka_unit_test(listed_events_can_be_selected_by_name),
        cmocka_unit_test(search_takes_a_name_or_a_part),
        cmocka_unit_test(groups_select_their_members),
        cmocka_unit_test(sources_and_scopes_have_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
