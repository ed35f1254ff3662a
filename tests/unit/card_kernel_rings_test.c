/* The scripted kernel's rules for rings, records, wake-ups and time: each is shown to bite. */
#include <sys/epoll.h>

#include "tests/unit/card_kernel_fixtures.h"

/* A sample of 16 bytes each millisecond. */
#define SAMPLED(config, ...)                                                                       \
    RAW(config, .sample_period = 1000, .sample_type = PERF_SAMPLE_TIME, __VA_ARGS__)

static uint64_t elapsed_ms(void)
{
    return (card.now_ns - card.boot_ns) / 1000000;
}

static int wait_on(int fd, short events, int timeout_ms)
{
    struct pollfd ready = {fd, events};
    CALL(poll, &ready, 1, timeout_ms);
    return ready.revents;
}

static void rings_are_mapped_and_shared_only_in_some_ways(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS);
    assert_int_equal(try_map(open_event(SAMPLED(FILLS, .inherit = 1), PID, ANY, NO_GROUP), 1),
                     -EINVAL);
    int owner = open_event(SAMPLED(FILLS), PID, ANY, NO_GROUP);
    int hardware = open_event(SAMPLED(MISSES), PID, ANY, NO_GROUP);
    assert_int_equal(CALL(ioctl, hardware, PERF_EVENT_IOC_SET_OUTPUT, owner), -EINVAL);
    assert_int_equal(try_map(owner, 3), -EINVAL);
    assert_int_equal(map_ring(owner, 4)->data_offset, 0);
    assert_int_equal(CALL(ioctl, hardware, PERF_EVENT_IOC_SET_OUTPUT, owner), 0);

    int software = open_event(SOFT(PAGE_FAULTS), PID, ANY, NO_GROUP);
    int on_a_cpu = open_event(SAMPLED(MISSES), PID, 1, NO_GROUP);
    assert_int_equal(CALL(ioctl, software, PERF_EVENT_IOC_SET_OUTPUT, owner), -EINVAL);
    assert_int_equal(CALL(ioctl, on_a_cpu, PERF_EVENT_IOC_SET_OUTPUT, owner), -EINVAL);
}

static void locked_memory_is_129_pages_a_cpu_and_64_kib(G_GNUC_UNUSED void **state)
{
    card_boot("");
    void *ring = NULL;
    for (int cpu = 0; cpu < 244; cpu++)
        ring = map_ring(open_event(SAMPLED(FILLS), 0, cpu, NO_GROUP), 128);
    int fd = open_event(SAMPLED(FILLS), 0, ANY, NO_GROUP);
    assert_int_equal(try_map(fd, 16), -EPERM);
    CALL(close, fd - 1);
    assert_int_equal(try_map(fd, 16), -EPERM);
    map_ring(open_event(SAMPLED(FILLS), 0, ANY, NO_GROUP), 8);
    CALL(munmap, ring, 129 * CARD_PAGE);
    map_ring(fd, 64);
}

static void a_wake_up_goes_only_to_the_event_that_wrote(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS);
    int owner = open_event(SOFT(EMULATION_FAULTS), PID, 1, NO_GROUP);
    int writer = open_event(SAMPLED(FILLS), PID, 1, NO_GROUP);
    struct perf_event_mmap_page *ring = map_ring(owner, 1);
    CALL(ioctl, writer, PERF_EVENT_IOC_SET_OUTPUT, owner);
    assert_int_equal(wait_on(writer, POLLIN, 200), POLLIN);
    assert_int_equal(elapsed_ms(), 129);

    /* The next half ring wakes it again, though all but one sample of it has been read. */
    ring->data_tail = ring->data_head;
    pass_ms(127);
    ring->data_tail = ring->data_head;
    assert_int_equal(wait_on(writer, POLLIN, 200), POLLIN);
    assert_int_equal(ring->data_head - ring->data_tail, 16);

    wait_on(owner, POLLIN, 203);
    assert_int_equal(elapsed_ms(), 460);
}

static void a_count_of_samples_is_taken_for_bytes_too(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS);
    int fd = open_event(SAMPLED(FILLS, .wakeup_events = 64), PID, ANY, NO_GROUP);
    map_ring(fd, 1);
    wait_on(fd, POLLIN, 100);
    assert_int_equal(elapsed_ms(), 5);
}

static void polling_an_epoll_set_uses_up_its_events(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS);
    int fd = open_event(SAMPLED(FILLS), PID, ANY, NO_GROUP), set = (int)CALL(epoll_create1);
    struct perf_event_mmap_page *ring = map_ring(fd, 1);
    struct epoll_event event = {EPOLLIN};
    CALL(epoll_ctl, set, EPOLL_CTL_ADD, fd, &event);
    pass_ms(130);
    assert_int_equal(CALL(epoll_wait, set, &event, 1), 1);
    ring->data_tail = ring->data_head;
    assert_int_equal(wait_on(set, POLLIN, 200), POLLIN);
    assert_int_equal(CALL(epoll_wait, set, &event, 1), 0);
}

static void an_exit_is_written_twice_or_thrice_and_is_no_hang_up(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS "lasts 0.01");
    int hardware = open_event(RAW(FILLS, .mmap = 1), PID, ANY, NO_GROUP);
    int software = open_event(SOFT(PAGE_FAULTS, .task = 1), PID, ANY, NO_GROUP);
    assert_int_equal(wait_on(hardware, ~0, 0), POLLPRI | POLLOUT);
    const struct perf_event_mmap_page *rings[] = {map_ring(hardware, 1), map_ring(software, 1)};
    assert_int_equal(wait_on(hardware, ~0, 100), 0);
    assert_int_equal(count_records(rings[0], PERF_RECORD_EXIT, NULL), 2);
    assert_int_equal(count_records(rings[1], PERF_RECORD_EXIT, NULL), 2);

    card_boot(STEADY_PROCESS "lasts 0.01");
    rings[1] = map_ring(open_event(SOFT(PAGE_FAULTS, .task = 1), PID, ANY, NO_GROUP), 1);
    pass_ms(20);
    assert_int_equal(count_records(rings[1], PERF_RECORD_EXIT, NULL), 3);
}

static void loss_is_announced_only_ahead_of_the_next_record(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS);
    struct perf_event_mmap_page *ring = map_ring(open_event(SAMPLED(FILLS), PID, ANY, NO_GROUP), 1);
    pass_ms(300);
    assert_int_equal(count_records(ring, PERF_RECORD_SAMPLE, NULL), 255);
    assert_int_equal(count_records(ring, PERF_RECORD_LOST, NULL), 0);
    ring->data_tail = ring->data_head;
    pass_ms(1);
    const uint64_t *words = (const void *)((char *)ring + CARD_PAGE);
    assert_int_equal((uint32_t)words[510], PERF_RECORD_LOST);
    assert_int_equal(words[0], 45); /* its count, where the ring wraps */
}

static void a_thousand_samples_in_a_tick_bring_a_throttle(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS "rate 0x10f6 1e9");
    const struct perf_event_mmap_page *ring =
        map_ring(open_event(SAMPLED(FILLS), PID, ANY, NO_GROUP), 16);
    pass_ms(20);
    assert_int_equal(count_records(ring, PERF_RECORD_SAMPLE, NULL), 2 * 1001);
    assert_int_equal(count_records(ring, PERF_RECORD_THROTTLE, NULL), 2);
    assert_int_equal(count_records(ring, PERF_RECORD_UNTHROTTLE, NULL), 2);
}

static void a_period_of_1_samples_every_second_event(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS "rate 0x10f6 1e4");
    const struct perf_event_mmap_page *ring =
        map_ring(open_event(RAW(FILLS, .sample_period = 1), PID, ANY, NO_GROUP), 1);
    pass_ms(10);
    assert_int_equal(count_records(ring, PERF_RECORD_SAMPLE, NULL), 50);
}

static void timeouts_and_timers_wait_for_the_tick(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS);
    int fd = open_event(SOFT(CPU_CLOCK, .sample_period = 1000000), PID, ANY, NO_GROUP);
    const struct perf_event_mmap_page *ring = map_ring(fd, 1);
    wait_on(fd, POLLIN, 1);
    assert_int_equal(elapsed_ms(), 10);
    pass_ms(990);
    assert_int_equal(count_records(ring, PERF_RECORD_SAMPLE, NULL), 100);
    assert_int_equal(count_of(fd), 1000000000);
}

static void the_cpus_clocks_disagree_by_up_to_a_tick(G_GNUC_UNUSED void **state)
{
    card_boot("uid 0\n ipi-us 0\n process 700 500 /program\n threads 244");
    const struct perf_event_mmap_page *rings[244];
    for (int cpu = 0; cpu < 244; cpu++)
        rings[cpu] = map_ring(
            open_event(SOFT(CPU_CLOCK, .sample_period = 1, .sample_type = PERF_SAMPLE_TIME), ANY,
                       cpu, NO_GROUP),
            1);
    pass_ms(10);
    uint64_t earliest = UINT64_MAX, latest = 0;
    for (int cpu = 0; cpu < 244; cpu++) {
        const uint64_t *time = &earliest;
        assert_int_equal(count_records(rings[cpu], PERF_RECORD_SAMPLE, &time), 1);
        earliest = MIN(earliest, *time);
        latest = MAX(latest, *time);
    }
    assert_in_range(latest - earliest, 9000000, 10000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rings_are_mapped_and_shared_only_in_some_ways),
        cmocka_unit_test(locked_memory_is_129_pages_a_cpu_and_64_kib),
        cmocka_unit_test(a_wake_up_goes_only_to_the_event_that_wrote),
        cmocka_unit_test(a_count_of_samples_is_taken_for_bytes_too),
        cmocka_unit_test(polling_an_epoll_set_uses_up_its_events),
        cmocka_unit_test(an_exit_is_written_twice_or_thrice_and_is_no_hang_up),
        cmocka_unit_test(loss_is_announced_only_ahead_of_the_next_record),
        cmocka_unit_test(a_thousand_samples_in_a_tick_bring_a_throttle),
        cmocka_unit_test(a_period_of_1_samples_every_second_event),
        cmocka_unit_test(timeouts_and_timers_wait_for_the_tick),
        cmocka_unit_test(the_cpus_clocks_disagree_by_up_to_a_tick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
