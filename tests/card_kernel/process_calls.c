/* System calls on the agent itself, its child, signals and time. */
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "tests/card_kernel/calls.h"
#include "tests/card_kernel/command.h"
#include "tests/card_kernel/truth.h"
#include "tests/card_kernel/world.h"

enum { MOST_DESCRIPTORS = 1 << 20, CPU_MASK_SIZE = 32 };

static long limit(struct call call)
{
    struct rlimit *own = call.a == RLIMIT_NOFILE    ? &card.own.descriptors
                         : call.a == RLIMIT_MEMLOCK ? &card.own.locked_memory
                                                    : NULL;
    struct rlimit *given = (struct rlimit *)call.b;
    if (!own)
        return calls_pass_on(call);
    if (call.number == SYS_getrlimit) {
        *given = *own;
        return 0;
    }
    if (given->rlim_cur > given->rlim_max)
        return -EINVAL;
    if ((call.a == RLIMIT_NOFILE && given->rlim_max > MOST_DESCRIPTORS) ||
        (given->rlim_max > own->rlim_max && !card_is_root()))
        return -EPERM;
    *own = *given;
    return 0;
}

static int own_pid(void)
{
    return command_is_caller() ? COMMAND_PID : AGENT_PID;
}

static long affinity(struct call call)
{
    if (call.a && call.a != own_pid())
        return CALL_UNKNOWN;
    size_t size = MIN((size_t)call.b, CPU_MASK_SIZE);
    if (call.number == SYS_sched_getaffinity) {
        if (call.b * 8 < card.cpu_count || call.b % 8)
            return -EINVAL;
        memcpy((void *)call.c, &card.own.affinity, size);
        return (long)size;
    }
    cpu_set_t wanted = {0};
    memcpy(&wanted, (const void *)call.c, size);
    for (int cpu = card.cpu_count; cpu < CPU_MASK_SIZE * 8; cpu++)
        CPU_CLR(cpu, &wanted);
    if (!CPU_COUNT(&wanted))
        return -EINVAL;
    card.own.affinity = wanted;
    return 0;
}

static long set_priority(struct call call)
{
    if (call.a != PRIO_PROCESS || call.b)
        return CALL_UNKNOWN;
    if (call.c < card.own.niceness && !card_is_root())
        return -EACCES;
    card.own.niceness = (int)call.c;
    return 0;
}

static long control(struct call call)
{
    if (call.a == PR_GET_SECCOMP)
        return 0;
    if (call.a == PR_SET_CHILD_SUBREAPER) /* from Linux 3.4; the agent does without */
        return -EINVAL;
    if (call.a != PR_SET_PDEATHSIG)
        card_fail("Linux 2.6.38 lacks prctl %ld, or it is not scripted", call.a);
    return calls_pass_on(call);
}

static long tell_time(struct call call)
{
    if (call.a > CLOCK_MONOTONIC_COARSE)
        card_fail("Linux 2.6.38 lacks clock %ld", call.a);
    if (call.a != CLOCK_MONOTONIC)
        return call.a == CLOCK_REALTIME ? calls_pass_on(call) : CALL_UNKNOWN;
    *(struct timespec *)call.b =
        (struct timespec){(time_t)(card.now_ns / 1000000000), (long)(card.now_ns % 1000000000)};
    return 0;
}

static long sleep_for(const struct timespec *time)
{
    command_watch();
    world_run_until(world_tick_from(card.now_ns + time->tv_sec * 1000000000 + time->tv_nsec));
    return 0;
}

long calls_on_process(struct call call)
{
    switch (call.number) {
    case SYS_getrlimit:
    case SYS_setrlimit:
        return limit(call);
    case SYS_sched_getaffinity:
    case SYS_sched_setaffinity:
        return affinity(call);
    case SYS_setpriority:
        return set_priority(call);
    case SYS_prctl:
        return control(call);
    case SYS_clock_gettime:
        return tell_time(call);
    case SYS_nanosleep:
        return sleep_for((const struct timespec *)call.a);
    case SYS_uname:
        *(struct utsname *)call.a = (struct utsname){"Linux", "card", "2.6.38.8", "#1 SMP", "k1om"};
        return 0;
    case SYS_getuid:
    case SYS_geteuid:
        return (long)card.scenario.uid;
    case SYS_getpid:
    case SYS_gettid:
        return own_pid();
    case SYS_getpgid:
        return command_group((int)call.a);
    case SYS_getsid:
        return command_session((int)call.a);
    case SYS_fork:
        return command_fork();
    case SYS_execve:
        return command_exec((const char *)call.a, (char **)call.b);
    case SYS_wait4:
        return command_wait((int)call.a, (int *)call.b, (int)call.c);
    case SYS_waitid:
        return command_peek((int)call.b, (siginfo_t *)call.c, (int)call.d);
    case SYS_kill:
        return command_kill((int)call.a, (int)call.b);
    case SYS_exit_group:
        truth_write();
        return calls_pass_on(call);
    case SYS_setsid:
    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
    case SYS_rt_sigtimedwait:
        return calls_pass_on(call);
    default:
        return CALL_UNKNOWN;
    }
}
