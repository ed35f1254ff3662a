/* A hardware breakpoint that belongs to a descriptor: the kernel removes it when its owner ends,
 * however that happens. Unlike ptrace's own breakpoints, it never raises SIGTRAP. */
#pragma once

#include <stdint.h>

/* It will fire at every `period`th execution of the address by that thread. Returns a descriptor,
 * or -errno. */
long breakpoint_open(int tid, uint64_t address, uint64_t period);

/* Has each firing send a signal to one thread. */
void breakpoint_aim(int fd, int tid, int signal);

/* It disarms itself after so many firings. Arm it only once: on recent kernels it would then trap
 * at every execution, and never fire. */
void breakpoint_arm(int fd, uint32_t firings);
void breakpoint_disarm(int fd);

void breakpoint_set_period(int fd, uint64_t period);

/* How long the thread has run with the breakpoint armed. */
uint64_t breakpoint_armed_ns(int fd);
