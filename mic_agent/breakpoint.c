#include "mic_agent/breakpoint.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "mic_agent/sys.h"

long breakpoint_open(int tid, uint64_t address, uint64_t period)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_BREAKPOINT,
                                   .size = PERF_ATTR_SIZE_VER1,
                                   .sample_period = period,
                                   .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
                                   .disabled = true,
                                   .exclude_kernel = true,
                                   .exclude_hv = true,
                                   .bp_type = HW_BREAKPOINT_X,
                                   .bp_addr = address,
                                   .bp_len = sizeof(long)};
    return SYS(perf_event_open, &attr, tid, -1, -1);
}

void breakpoint_aim(int fd, int tid, int signal)
{
    /* The signal comes first: without one the kernel sends SIGIO, which kills. */
    if (SYS(fcntl, fd, F_SETSIG, signal) == 0 &&
        SYS(fcntl, fd, F_SETOWN_EX, (&(struct f_owner_ex){F_OWNER_TID, tid})) == 0)
        SYS(fcntl, fd, F_SETFL, FASYNC);
}

void breakpoint_arm(int fd, uint32_t firings)
{
    SYS(ioctl, fd, PERF_EVENT_IOC_REFRESH, firings);
}

void breakpoint_disarm(int fd)
{
    SYS(ioctl, fd, PERF_EVENT_IOC_DISABLE);
}

void breakpoint_set_period(int fd, uint64_t period)
{
    SYS(ioctl, fd, PERF_EVENT_IOC_PERIOD, &period);
}

uint64_t breakpoint_armed_ns(int fd)
{
    struct {
        uint64_t hits, enabled_ns;
    } reading = {0};
    SYS(read, fd, &reading, sizeof reading);
    return reading.enabled_ns;
}
