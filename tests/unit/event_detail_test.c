/* What `micprof events NAME` says on a processor that no test machine need have. */

#include "tests/unit/assertions.h"

#include "host/events/event_list.h"

static const char *remark_at(const struct table *table, unsigned index)
{
    return g_array_index(table->remarks, struct remark, index).text;
}

static void a_native_event_has_what_libpfm_knows(G_GNUC_UNUSED void **state)
{
    struct processor skylake = {"GenuineIntel", 6, 0x5e, true, 1, {{"cpu", 4}}};
    char name[] = "mem_load_retired.l2_miss";
    AUTO(table) *table = event_list_build(&skylake, NULL, (char *[]){name, NULL}, NULL);
    assert_int_equal(table->remarks->len, 3);
    assert_true(g_str_has_prefix(remark_at(table, 0), "MEM_LOAD_RETIRED.L2_MISS: "));
    assert_contains(remark_at(table, 1), "precise");
    assert_contains(remark_at(table, 2), "L1_MISS");
    assert_null(strstr(remark_at(table, 2), "L2_MISS"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_native_event_has_what_libpfm_knows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
