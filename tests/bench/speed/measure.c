/* measure RESULT COMMAND...: runs a command, and writes what it cost to RESULT, as JSON. Under a
 * profiler, the profiler is this process's parent, so the CPU time that the parent and its own
 * parent take meanwhile is given too. Small, since a child's peak memory starts at its parent's. */
#include <glib.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double read_clock(clockid_t clock)
{
    struct timespec now;
    if (clock_gettime(clock, &now) < 0)
        g_error("cannot read a clock");
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double cpu_time_of(pid_t pid)
{
    clockid_t clock;
    return pid && clock_getcpuclockid(pid, &clock) == 0 ? read_clock(clock) : 0;
}

static pid_t parent_of(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid), *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "\nPPid:") : NULL;
    return line ? (pid_t)strtol(line + strlen("\nPPid:"), NULL, 10) : 0;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
    pid_t parent = getppid(), grandparent = parent_of(parent), child;
    double of_parent = cpu_time_of(parent), of_grandparent = cpu_time_of(grandparent);
    double start = read_clock(CLOCK_MONOTONIC);
    int status;
    struct rusage usage;
    if (argc < 3 || posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0) {
        fputs("measure: cannot run the command\n", stderr);
        return 1;
    }
    double elapsed = read_clock(CLOCK_MONOTONIC) - start;
    FILE *result = fopen(argv[1], "w");
    if (!result)
        return 1;
    fprintf(result,
            "{\"elapsed\": %.6f, \"cpu\": %.6f, \"peak\": %ld, \"parent_cpu\": %.6f, "
            "\"grandparent_cpu\": %.6f}\n",
            elapsed, seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss * 1024,
            cpu_time_of(parent) - of_parent, cpu_time_of(grandparent) - of_grandparent);
    return fclose(result) != 0 || status != 0;
}
