/* The scheduler, against a simulation of how the card's kernel hands out counters. */
#include "tests/unit/events_fixtures.h"

#include "events_knc/knc_table.h"
#include "events_knc/schedule.h"

enum { LONGEST = 9, ROUNDS = 2000, NO_COUNTER = -1 };

/* x86_schedule_events: constrained events choose first, then the others in list order, and each
 * takes the lowest free counter that the kernel allows it. */
static bool kernel_assign(const uint64_t *configs, unsigned count, int *counters)
{
    unsigned used = 0;
    for (int allowed = 1; allowed <= 2; allowed++) {
        for (unsigned i = 0; i < count; i++) {
            if ((kernel_holds_to_counter_0(configs[i]) ? 1 : 2) != allowed)
                continue;
            counters[i] = g_bit_nth_lsf(~used, -1);
            if (counters[i] >= allowed)
                return false;
            used |= 1U << counters[i];
        }
    }
    return true;
}

static bool needs_counter_0(const struct event *event)
{
    return event->source == SOURCE_PMU && event->codes[0].config >> 8 == 0x10;
}

/* With `crowded`, another tool's event is on the PMU first whenever the kernel would let it. */
static void check_turn(const GPtrArray *events, const struct placement *placements, int turn,
                       bool crowded)
{
    unsigned members[LONGEST] = {0}, count = 0;
    for (unsigned i = 0; i < events->len; i++)
        if (placements[i].turn == turn)
            members[count++] = i;
    assert_in_range(count, 1, 2);
    unsigned leader = placements[members[0]].leader;
    assert_int_equal(placements[members[count - 1]].leader, leader);
    assert_int_equal(placements[leader].turn, turn);
    if (leader != members[0]) {
        members[1] = members[0];
        members[0] = leader;
    }

    uint64_t configs[LONGEST + 1] = {0x2a};
    int counters[LONGEST + 1] = {0};
    unsigned others = crowded && count == 1 && !placements[leader].exclusive;
    for (unsigned i = 0; i < count; i++)
        configs[others + i] = event_at(events, members[i])->codes[0].config;
    assert_true(kernel_assign(configs, others + count, counters));
    for (unsigned i = 0; i < count; i++)
        assert_false(needs_counter_0(event_at(events, members[i])) && counters[others + i] != 0);
}

/* By trying every pairing of each subset of the events. */
static void find_fewest_turns(const GPtrArray *events, unsigned *fewest)
{
    fewest[0] = 0;
    for (unsigned set = 1; set < 1U << events->len; set++) {
        unsigned first = g_bit_nth_lsf(set, -1), rest = set & (set - 1);
        const struct event *event = event_at(events, first);
        fewest[set] = fewest[rest] + (event->source == SOURCE_PMU);
        for (unsigned i = 0; i < events->len; i++)
            if (rest >> i & 1 && !(needs_counter_0(event) && needs_counter_0(event_at(events, i))))
                fewest[set] = MIN(fewest[set], 1 + fewest[rest & ~(1U << i)]);
    }
}

/* Two neighbours may both be without a neighbour in their turn only if pairing them costs one. */
static void check_neighbours(const GPtrArray *events, const struct placement *placements,
                             const unsigned *fewest)
{
    unsigned order[LONGEST], count = 0, all = (1U << events->len) - 1, rest = all;
    for (unsigned i = 0; i < events->len; i++)
        if (placements[i].turn >= 0)
            order[count++] = i;
    for (unsigned i = 1; i < count; i++)
        if (placements[order[i - 1]].turn == placements[order[i]].turn)
            rest &= ~(1U << order[i - 1] | 1U << order[i]);
    for (unsigned i = 1; i < count; i++) {
        unsigned pair = 1U << order[i - 1] | 1U << order[i];
        if ((rest & pair) == pair && fewest[pair] == 1)
            assert_true(1 + fewest[rest & ~pair] > fewest[rest]);
    }
}

static GPtrArray *random_events(GRand *random)
{
    static const char *const favoured[] = {"L2_CODE_READ_MISS_MEM_FILL",
                                           "L2_CODE_READ_MISS_CACHE_FILL", "r1001", "cpu-clock",
                                           "page-faults"};
    g_autoptr(GString) list = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 1, LONGEST + 1); left > 0; left--) {
        int pick = g_rand_int_range(random, 0, 85);
        g_string_append_printf(list, "%s,",
                               pick < 63 ? knc_events[pick].name
                                         : favoured[pick % G_N_ELEMENTS(favoured)]);
    }
    return must_select(KNC, list->str, NULL);
}

static void random_lists_run_in_the_fewest_turns(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2013);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GPtrArray) events = random_events(random);
        struct placement placements[LONGEST];
        unsigned fewest[1 << LONGEST] = {0};
        int turns = events_schedule(events, placements);
        find_fewest_turns(events, fewest);
        assert_int_equal(turns, fewest[(1U << events->len) - 1]);
        for (unsigned i = 0; i < events->len; i++) {
            assert_true(placements[i].turn < turns);
            assert_int_equal(placements[i].turn == NO_COUNTER,
                             event_at(events, i)->source != SOURCE_PMU);
        }
        for (int turn = 0; turn < turns; turn++) {
            check_turn(events, placements, turn, false);
            check_turn(events, placements, turn, true);
        }
        check_neighbours(events, placements, fewest);
    }
}

/* `expected` has TURN/LEADER for each event, and a ! where it is exclusive. */
static void assert_schedule(const struct processor *processor, const char *names,
                            const char *expected)
{
    g_autoptr(GPtrArray) events = must_select(processor, names, NULL);
    struct placement placements[LONGEST];
    events_schedule(events, placements);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < events->len; i++)
        g_string_append_printf(text, "%s%d/%d%s", i ? " " : "", placements[i].turn,
                               placements[i].leader, placements[i].exclusive ? "!" : "");
    assert_string_equal(text->str, expected);
}

static void known_lists_are_placed(void **state G_GNUC_UNUSED)
{
    assert_schedule(KNC, NULL, "0/0 0/0");
    assert_schedule(KNC, "L2_DATA_READ_MISS_MEM_FILL,L2_CODE_READ_MISS_MEM_FILL", "0/0 1/1!");
    assert_schedule(KNC, "cycles,cpu-clock,L2_CODE_READ_MISS_MEM_FILL", "0/2 -1/1 0/2");
    assert_schedule(KNC, "HWP_L2MISS,HWP_L2HIT,cycles,instructions", "0/0 1/1 1/1 0/0");
    assert_schedule(KNC, "cycles,instructions,LLC-load-misses,LLC-stores", "0/3 1/2 1/2 0/3");
    assert_schedule(SKYLAKE, "cycles,instructions,r20d1", "-1/0 -1/1 -1/2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_lists_run_in_the_fewest_turns),
        cmocka_unit_test(known_lists_are_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
