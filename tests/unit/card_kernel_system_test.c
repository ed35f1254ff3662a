/* The scripted kernel's limits and files, and what it stops the agent for. */
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/card_kernel_fixtures.h"

#define CPUS "/sys/devices/system/cpu/"

static const char *text_of(const char *path)
{
    static char text[CARD_PAGE];
    long fd = CALL(open, path), size = CALL(read, fd, text, sizeof text - 1);
    assert_true(size >= 0);
    text[size] = '\0';
    CALL(close, fd);
    return text;
}

static void there_are_1024_descriptors_unless_root_raises_them(G_GNUC_UNUSED void **state)
{
    const struct rlimit more = {2000, 2000};
    for (int is_root = 0; is_root <= 1; is_root++) {
        card_boot(is_root ? "uid 0" : "");
        for (int fd = 0; fd < 1024; fd++)
            assert_int_equal(try_open(RAW(FILLS), 0, ANY, NO_GROUP), fd);
        assert_int_equal(try_open(RAW(FILLS), 0, ANY, NO_GROUP), -EMFILE);
        assert_int_equal(CALL(open, "/dev/null"), -EMFILE);
        assert_int_equal(CALL(setrlimit, RLIMIT_NOFILE, &more), is_root ? 0 : -EPERM);
        assert_int_equal(try_open(RAW(FILLS), 0, ANY, NO_GROUP), is_root ? 1024 : -EMFILE);
    }
}

static void cpu_0_is_in_the_last_core(G_GNUC_UNUSED void **state)
{
    card_boot("cores 57");
    assert_string_equal(text_of(CPUS "online"), "0-227\n");
    assert_string_equal(text_of(CPUS "cpu0/topology/thread_siblings_list"), "0,225-227\n");
    assert_int_equal(CALL(open, CPUS "cpu228/topology/core_id"), -ENOENT);
    card_boot("cores 60");
    assert_string_equal(text_of(CPUS "cpu0/topology/core_id"), "59\n");
    assert_string_equal(text_of(CPUS "cpu5/cache/index2/shared_cpu_list"), "5-8\n");
    card_boot("cores 61");
    assert_string_equal(
        text_of(CPUS "cpu243/topology/thread_siblings"),
        "000e0000,00000000,00000000,00000000,00000000,00000000,00000000,00000001\n");
}

static void proc_shows_threads_as_they_come_and_keeps_users_apart(G_GNUC_UNUSED void **state)
{
    card_boot("uid 501\n" STEADY_PROCESS "threads 2 0.01");
    assert_contains(text_of("/proc/700/status"), "\nThreads:\t1\n");
    pass_ms(10);
    assert_true(g_str_has_suffix(text_of("/proc/loadavg"), " 3002\n"));
    assert_contains(text_of("/proc/700/task/3002/status"), "\nTgid:\t700\n");
    assert_int_equal(CALL(open, "/proc/700/environ"), -EACCES);
    assert_int_equal(CALL(open, "/proc/3000/map_files/1000-2000"), -ENOENT);
}

static void assert_stops(const char *message, long number, long a, long b, long c, long d)
{
    int ends[2] = {0}, status = 0;
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        machine_syscall(number, a, b, c, d, 0, 0);
        _exit(0);
    }
    close(ends[1]);
    waitpid(child, &status, 0);
    char text[256] = "";
    assert_true(read(ends[0], text, sizeof text - 1) > 0);
    close(ends[0]);
    assert_int_equal(status, W_EXITCODE(CARD_FAILED, 0));
    assert_contains(text, message);
}

static void what_the_card_lacks_stops_the_agent(G_GNUC_UNUSED void **state)
{
    card_boot(STEADY_PROCESS);
    int event = open_event(RAW(FILLS), 0, ANY, NO_GROUP);
    uint64_t words[2];
    assert_stops("lacks system call 318", SYS_getrandom, 0, 0, 0, 0);
    assert_stops("lacks system call 303", SYS_name_to_handle_at, 0, 0, 0, 0);
    assert_stops("system call 101 is not scripted", SYS_ptrace, 0, 0, 0, 0);
    assert_stops("lacks perf ioctl", SYS_ioctl, event, PERF_EVENT_IOC_ID, (long)words, 0);
    assert_stops("lacks prctl 38", SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0);
    assert_stops("lacks the open flags", SYS_open, (long)"/", O_PATH, 0, 0);
    assert_stops("lacks the flags", SYS_pipe2, (long)words, O_DIRECT, 0, 0);
    assert_stops("lacks the flags", SYS_mmap, 0, 1, 0, MAP_ANONYMOUS | MAP_FIXED_NOREPLACE);
    assert_stops("lacks clock 7", SYS_clock_gettime, CLOCK_BOOTTIME, (long)words, 0, 0);
    assert_stops("lacks /proc/thread-self", SYS_open, (long)"/proc/thread-self", 0, 0, 0);
    assert_stops("children", SYS_open, (long)"/proc/700/task/700/children", 0, 0, 0);
    assert_stops("core_cpus", SYS_open, (long)CPUS "cpu0/topology/core_cpus", 0, 0, 0);
    assert_stops("which it did not start", SYS_kill, PID, SIGTERM, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(there_are_1024_descriptors_unless_root_raises_them),
        cmocka_unit_test(cpu_0_is_in_the_last_core),
        cmocka_unit_test(proc_shows_threads_as_they_come_and_keeps_users_apart),
        cmocka_unit_test(what_the_card_lacks_stops_the_agent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
