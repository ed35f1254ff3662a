/* The pacing of file chunks, on links of many speeds in virtual time. */

#include "tests/unit/assertions.h"

#include <glib.h>

#include "mic_agent/pace.h"
#include "mic_agent/wire.h"

enum { MS = 1000000, SECOND = 1000 * MS };

struct link {
    double bytes_a_second;
    uint64_t round_trip_ns;
    struct pace pace;
    uint64_t now, idle_at, answered_at[PACE_CHUNKS];
};

struct outcome {
    uint64_t longest_wait_ns; /* of a sample, behind the chunks */
    double share_used;
};

static struct outcome copy_for(struct link *link, uint64_t duration_ns)
{
    struct outcome outcome = {0};
    for (uint64_t end = link->now + duration_ns; link->now < end;) {
        for (size_t size; (size = pace_allowance(&link->pace));) {
            assert_true(size <= WIRE_CHUNK_SIZE);
            uint64_t busy_ns = (uint64_t)((double)size * SECOND / link->bytes_a_second);
            link->idle_at = MAX(link->idle_at, link->now) + busy_ns;
            link->answered_at[link->pace.sent % PACE_CHUNKS] = link->idle_at + link->round_trip_ns;
            pace_note_sent(&link->pace, size, link->now);
            outcome.longest_wait_ns = MAX(outcome.longest_wait_ns, link->idle_at - link->now);
            outcome.share_used += (double)busy_ns / (double)duration_ns;
        }
        assert_true(link->pace.taken < link->pace.sent);
        link->now = link->answered_at[link->pace.taken % PACE_CHUNKS];
        pace_note_taken(&link->pace, link->now);
    }
    return outcome;
}

static void samples_wait_little_and_the_link_stays_busy(G_GNUC_UNUSED void **state)
{
    for (int rate = 20000; rate < 10000000; rate *= 3) {
        for (uint64_t trip_ns = MS / 4; trip_ns < 20ULL * MS; trip_ns *= 4) {
            struct link link = {rate, trip_ns};
            struct outcome outcome = copy_for(&link, 10ULL * SECOND);
            assert_in_range(outcome.longest_wait_ns, 0, 2 * PACE_WAIT_NS);
            assert_true(outcome.share_used > 0.95);
        }
    }
}

static void distance_is_not_taken_for_slowness(G_GNUC_UNUSED void **state)
{
    struct link link = {1e6, 200ULL * MS};
    copy_for(&link, 20ULL * SECOND);
    assert_true(copy_for(&link, 10ULL * SECOND).share_used > 0.75);
}

static void a_link_that_slows_down_is_followed(G_GNUC_UNUSED void **state)
{
    struct link link = {1e7, MS};
    copy_for(&link, SECOND);
    link.bytes_a_second = 2e5;
    copy_for(&link, 4ULL * SECOND);
    assert_in_range(copy_for(&link, SECOND).longest_wait_ns, 0, 2 * PACE_WAIT_NS);
}

static void an_answer_to_no_chunk_changes_nothing(G_GNUC_UNUSED void **state)
{
    struct pace pace = {0};
    pace_note_taken(&pace, SECOND);
    assert_memory_equal(&pace, &(struct pace){0}, sizeof pace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_wait_little_and_the_link_stays_busy),
        cmocka_unit_test(distance_is_not_taken_for_slowness),
        cmocka_unit_test(a_link_that_slows_down_is_followed),
        cmocka_unit_test(an_answer_to_no_chunk_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
