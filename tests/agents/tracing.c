/* Stands between the agent and the real kernel, and makes life hard for tracers. */
#include <linux/ptrace.h>

#include <asm/signal.h>

#include "mic_agent/text.h"

long __real_machine_syscall(long number, long a, long b, long c, long d, long e, long f);
long __wrap_machine_syscall(long number, long a, long b, long c, long d, long e, long f);

enum hazard {
    YAMA, /* only the agent itself, and none of its children, is an ancestor of the command */
    NO_PTRACE,
    DOOMED_TRACERS, /* each is killed one call later after its PTRACE_SEIZE than the one before */
};

enum { PID_LIMIT = 1 << 22, CALLS_TO_TRY = 24 };

static const enum hazard hazard = HAZARD;

/* Tracers share the agent's memory. */
static long agent, seizures;
static uint8_t calls_left[PID_LIMIT];

static long real(long number, long a, long b)
{
    return __real_machine_syscall(number, a, b, 0, 0, 0, 0);
}

long __wrap_machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    long self = real(__NR_getpid, 0, 0);
    agent = agent ? agent : self;
    if (calls_left[self] && --calls_left[self] == 0) {
        long fd = real(__NR_creat, (long)"killed", 0600);
        real(__NR_ftruncate, fd, seizures);
        real(__NR_kill, self, SIGKILL);
    }
    if (number == __NR_ptrace && a == PTRACE_SEIZE) {
        if (hazard == NO_PTRACE || (hazard == YAMA && self != agent))
            return -EPERM;
        if (hazard == DOOMED_TRACERS && seizures++) /* the first is the rehearsal */
            calls_left[self] = 1 + seizures % CALLS_TO_TRY;
    }
    return __real_machine_syscall(number, a, b, c, d, e, f);
}
