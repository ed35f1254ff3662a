#include "tests/unit/assertions.h"

#include <stdbool.h>

#include "host/topology/topology.h"

static struct topology *discover(const char *description)
{
    g_setenv("HWLOC_SYNTHETIC", description, true);
    return topology_discover(NULL, NULL);
}

static void siblings_are_found_whatever_their_numbers(G_GNUC_UNUSED void **state)
{
    AUTO(topology) *topology = discover("pack:2 core:2 pu:2(indexes=0,40,2,42,1,41,7,47)");
    assert_int_equal(topology->cpus->len, 8);
    assert_int_equal(topology->core_count, 4);
    assert_int_equal(topology->threads_per_core, 2);
    assert_int_equal(topology_cpu(topology, 42)->core, 1);
    assert_int_equal(topology_cpu(topology, 42)->thread, 1);
    assert_int_equal(topology_cpu(topology, 1)->core, 2);
    assert_null(topology_cpu(topology, 3));
}

static void a_cards_boot_core_comes_last(G_GNUC_UNUSED void **state)
{
    AUTO(topology) *topology = discover("pack:1 core:3 pu:4(indexes=1,2,3,4,5,6,7,8,9,10,11,0)");
    assert_int_equal(topology_cpu(topology, 1)->core, 0);
    assert_int_equal(topology_cpu(topology, 0)->core, 2);
    assert_int_equal(topology_cpu(topology, 11)->core, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(siblings_are_found_whatever_their_numbers),
        cmocka_unit_test(a_cards_boot_core_comes_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
