/* Gives the agent events that open and never count, for an emulator that has none. */
#include "mic_agent/sys.h"

long __real_machine_syscall(long number, long a, long b, long c, long d, long e, long f);
long __wrap_machine_syscall(long number, long a, long b, long c, long d, long e, long f);

long __wrap_machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    return number == __NR_perf_event_open ? sys_open_for_reading("/dev/null")
                                          : __real_machine_syscall(number, a, b, c, d, e, f);
}
