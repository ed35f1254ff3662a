/* The scripted kernel's rules for opening and scheduling events: each is shown to bite. */
#include "tests/unit/card_kernel_fixtures.h"

static void the_attr_has_72_bytes(G_GNUC_UNUSED void **state)
{
    card_boot("");
    struct perf_event_attr attr = {.type = PERF_TYPE_RAW, .size = sizeof attr};
    open_event(&attr, 0, ANY, NO_GROUP);
    attr.branch_sample_type = 1;
    assert_int_equal(try_open(&attr, 0, ANY, NO_GROUP), -E2BIG);
    assert_int_equal(attr.size, 72);
    open_event(&attr, 0, ANY, NO_GROUP);
    attr.size = 56;
    assert_int_equal(try_open(&attr, 0, ANY, NO_GROUP), -E2BIG);
}

static void newer_features_are_refused(G_GNUC_UNUSED void **state)
{
    card_boot("");
    const struct {
        struct perf_event_attr *attr;
        int error;
    } cases[] = {{RAW(FILLS, .exclude_host = 1), EINVAL},
                 {RAW(FILLS, .exclude_guest = 1), EINVAL},
                 {RAW(FILLS, .mmap2 = 1), EINVAL},
                 {RAW(FILLS, .use_clockid = 1), EINVAL},
                 {RAW(FILLS, .sample_type = PERF_SAMPLE_BRANCH_STACK), EINVAL},
                 {RAW(FILLS, .sample_type = PERF_SAMPLE_IDENTIFIER), EINVAL},
                 {RAW(FILLS, .read_format = PERF_FORMAT_LOST), EINVAL},
                 {RAW(FILLS, .inherit = 1, .read_format = PERF_FORMAT_GROUP), EINVAL},
                 {RAW(FILLS, .freq = 1, .sample_freq = 100001), EINVAL},
                 {RAW(FILLS, .precise_ip = 1), EOPNOTSUPP},
                 {ATTR(PERF_TYPE_MAX, 0), EINVAL},
                 {ATTR(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES), EINVAL},
                 {ATTR(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_LL), ENOENT},
                 {SOFT(DUMMY), ENOENT}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(try_open(cases[i].attr, 0, ANY, NO_GROUP), -cases[i].error);
    assert_int_equal(CALL(perf_event_open, RAW(FILLS), 0, ANY, NO_GROUP, PERF_FLAG_FD_CLOEXEC),
                     -EINVAL);
    open_event(RAW(FILLS, .sample_id_all = 1, .inherit = 1), 0, ANY, NO_GROUP);
}

static void only_root_has_whole_cpus_and_other_users(G_GNUC_UNUSED void **state)
{
    card_boot("uid 501\n" STEADY_PROCESS);
    assert_int_equal(try_open(RAW(FILLS), ANY, 0, NO_GROUP), -EACCES);
    assert_int_equal(try_open(RAW(FILLS), PID, ANY, NO_GROUP), -EACCES);
    card_boot("uid 0\n" STEADY_PROCESS);
    open_event(RAW(FILLS), ANY, 243, NO_GROUP);
    open_event(RAW(FILLS), PID, ANY, NO_GROUP);
    assert_int_equal(try_open(RAW(FILLS), ANY, 244, NO_GROUP), -EINVAL);
    assert_int_equal(try_open(RAW(FILLS), PID + 1, ANY, NO_GROUP), -ESRCH);
}

static void a_group_must_fit_the_two_counters(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS);
    int leader = open_event(RAW(FILLS), PID, ANY, NO_GROUP);
    assert_int_equal(try_open(RAW(PREFETCHES), PID, ANY, leader), -ENOSPC);
    assert_int_equal(try_open(RAW(MISSES, .pinned = 1), PID, ANY, leader), -EINVAL);
    open_event(RAW(MISSES), PID, ANY, leader);
    assert_int_equal(try_open(RAW(READS), PID, ANY, leader), -ENOSPC);
    open_event(SOFT(PAGE_FAULTS), PID, ANY, leader);
}

static void a_code_fill_is_let_onto_counter_1(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS);
    int code = open_event(RAW(CODE_FILLS), PID, ANY, NO_GROUP);
    pass_ms(10);
    assert_int_equal(count_of(code), 10000);
    int data = open_event(RAW(FILLS), PID, ANY, NO_GROUP);
    pass_ms(10);
    assert_int_equal(count_of(data), 10000);
    assert_int_equal(count_of(code), 10000);
}

static void the_any_thread_bit_is_dropped(G_GNUC_UNUSED void **state)
{
    card_boot("uid 0\n" STEADY_PROCESS);
    int own = open_event(RAW(MISSES | 1 << 21), ANY, 1, NO_GROUP);
    int siblings = open_event(RAW(MISSES | 1 << 21), ANY, 2, NO_GROUP);
    pass_ms(10);
    assert_int_equal(count_of(own), 10000);
    assert_int_equal(count_of(siblings), 0);
}

static void counters_have_40_bits_which_only_overflows_extend(G_GNUC_UNUSED void **state)
{
    card_boot("counter 1 never-overflows\n" STEADY_PROCESS "rate 0x3 2e12\n rate 0x10f6 2e12");
    int extended = open_event(RAW(FILLS), PID, ANY, NO_GROUP);
    int wrapped = open_event(RAW(MISSES), PID, ANY, extended);
    pass_ms(600);
    assert_int_equal(count_of(extended), 1200000000000);
    assert_int_equal(count_of(wrapped), 1200000000000 - (1ULL << 40));
}

static void a_faulty_counter_stays_at_zero_or_doubles(G_GNUC_UNUSED void **state)
{
    card_boot("counter 0 gain 2\n counter 1 gain 0\n" STEADY_PROCESS);
    int doubled = open_event(RAW(FILLS), PID, ANY, NO_GROUP);
    int dead = open_event(RAW(MISSES), PID, ANY, doubled);
    pass_ms(10);
    assert_int_equal(count_of(doubled), 20000);
    assert_int_equal(count_of(dead), 0);
}

static void a_leader_does_not_enable_its_sibling(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS);
    int leader = open_event(RAW(FILLS, .disabled = 1), PID, ANY, NO_GROUP);
    int sibling = open_event(RAW(MISSES, .disabled = 1), PID, ANY, leader);
    CALL(ioctl, leader, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
    pass_ms(10);
    assert_int_equal(count_of(leader), 10000);
    assert_int_equal(count_of(sibling), 0);
    CALL(ioctl, sibling, PERF_EVENT_IOC_ENABLE);
    pass_ms(10);
    assert_int_equal(count_of(sibling), 10000);
}

static void an_exec_does_not_enable_a_sibling(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS "process 4000 500 /child\n parent 700\n starts 0.01\n cpus 2 0\n"
                             "rate 0x10f6 1e6\n rate 0x3 1e6");
    int leader = open_event(RAW(FILLS, .disabled = 1, .inherit = 1, .enable_on_exec = 1), PID, ANY,
                            NO_GROUP);
    int sibling =
        open_event(RAW(MISSES, .disabled = 1, .inherit = 1, .enable_on_exec = 1), PID, ANY, leader);
    pass_ms(20);
    assert_int_equal(count_of(leader), 10000);
    assert_int_equal(count_of(sibling), 0);
}

static void rotation_moves_one_entry_a_tick(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS);
    int first = open_event(RAW(FILLS), PID, ANY, NO_GROUP);
    int second = open_event(RAW(PREFETCHES), PID, ANY, NO_GROUP);
    pass_ms(1000);
    assert_int_equal(count_of(first), 500000);
    assert_int_equal(count_of(second), 500000);

    /* With a pair for each CPU, the second of a pair is ahead for one tick in 488. */
    card_boot(STEADY_PROCESS);
    for (int cpu = 0; cpu < 244; cpu++) {
        open_event(RAW(FILLS), PID, cpu, NO_GROUP);
        int fd = open_event(RAW(PREFETCHES), PID, cpu, NO_GROUP);
        second = cpu == 1 ? fd : second;
    }
    pass_ms(4880);
    assert_int_equal(count_of(second), 10000);
}

static void a_pinned_group_that_does_not_fit_reads_nothing(G_GNUC_UNUSED void **state)
{
    card_boot("rival 0x10c4\n" STEADY_PROCESS);
    uint64_t count;
    int fd = open_event(RAW(FILLS, .pinned = 1), PID, ANY, NO_GROUP);
    assert_int_equal(CALL(read, fd, &count, sizeof count), 0);
}

static void an_event_is_enabled_on_any_cpu_but_runs_on_its_own(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS);
    const uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    int elsewhere = open_event(RAW(FILLS, .read_format = times), PID, 2, NO_GROUP);
    pass_ms(10);
    uint64_t words[3];
    assert_int_equal(CALL(read, elsewhere, words, 16), -ENOSPC);
    CALL(read, elsewhere, words, sizeof words);
    assert_memory_equal(words, ((uint64_t[]){0, 10000000, 0}), sizeof words);
}

static void threads_born_after_the_first_has_exited_inherit_it_off(G_GNUC_UNUSED void **state)
{
    card_boot("jitter 0\n process 700 500 /program\n threads 1 0 0.02\n threads 1 0.01\n"
              "threads 1 0.03\n rate 0x10f6 1e6 2");
    int fd = open_event(RAW(FILLS, .inherit = 1), PID, ANY, NO_GROUP);
    pass_ms(40);
    assert_int_equal(count_of(fd), 0);
    CALL(ioctl, fd, PERF_EVENT_IOC_ENABLE);
    pass_ms(10);
    assert_int_equal(count_of(fd), 10000);
}

static void inherited_events_hold_the_counter_after_a_close(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS "threads 1 0.01\n rate 0x10f6 1e6");
    int fd = open_event(RAW(FILLS, .inherit = 1, .pinned = 1), PID, ANY, NO_GROUP);
    pass_ms(20);
    CALL(close, fd);
    fd = open_event(RAW(FILLS), PID, ANY, NO_GROUP);
    pass_ms(20);
    assert_int_equal(count_of(fd), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_attr_has_72_bytes),
        cmocka_unit_test(newer_features_are_refused),
        cmocka_unit_test(only_root_has_whole_cpus_and_other_users),
        cmocka_unit_test(a_group_must_fit_the_two_counters),
        cmocka_unit_test(a_code_fill_is_let_onto_counter_1),
        cmocka_unit_test(the_any_thread_bit_is_dropped),
        cmocka_unit_test(counters_have_40_bits_which_only_overflows_extend),
        cmocka_unit_test(a_faulty_counter_stays_at_zero_or_doubles),
        cmocka_unit_test(a_leader_does_not_enable_its_sibling),
        cmocka_unit_test(an_exec_does_not_enable_a_sibling),
        cmocka_unit_test(rotation_moves_one_entry_a_tick),
        cmocka_unit_test(a_pinned_group_that_does_not_fit_reads_nothing),
        cmocka_unit_test(an_event_is_enabled_on_any_cpu_but_runs_on_its_own),
        cmocka_unit_test(threads_born_after_the_first_has_exited_inherit_it_off),
        cmocka_unit_test(inherited_events_hold_the_counter_after_a_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
