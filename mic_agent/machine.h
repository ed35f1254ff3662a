/* All that the agent asks of the machine. Tests link a kernel of their own in its place. */
#pragma once

#include <stdint.h>

/* Returns the call's result, or -errno. */
long machine_syscall(long number, long a, long b, long c, long d, long e, long f);

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

struct cpuid machine_cpuid(uint32_t leaf);

/* Where XSAVE puts a component of the registers; 0 if the processor has no such component. */
uint32_t machine_xsave_offset(uint32_t component);

/* Starts a task that shares the memory, calls `body(context)` on `stack` and ends. Returns its id,
 * or -errno. */
long machine_clone(long flags, void *stack, void *context, volatile int *cleared_at_end,
                   void (*body)(void *));

/* For sa_restorer. */
void machine_signal_return(void);
