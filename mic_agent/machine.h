/* All that the agent asks of the machine. Tests link a kernel of their own in its place. */
#pragma once

#include <stdint.h>

/* Returns the call's result, or -errno. */
long machine_syscall(long number, long a, long b, long c, long d, long e, long f);

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

struct cpuid machine_cpuid(uint32_t leaf);
