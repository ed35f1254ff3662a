/* Stands between the agent and the real kernel, and makes this machine look like another. Hardware
 * events become page faults, whose counts the tests know. */
#include <linux/perf_event.h>

#include "mic_agent/runtime.h"
#include "mic_agent/text.h"

/* The real machine.c, which the linker's --wrap keeps within reach. */
long __real_machine_syscall(long number, long a, long b, long c, long d, long e, long f);
struct cpuid __real_machine_cpuid(uint32_t leaf);
long __wrap_machine_syscall(long number, long a, long b, long c, long d, long e, long f);
struct cpuid __wrap_machine_cpuid(uint32_t leaf);

enum disguise {
    OLD_KERNEL, /* Linux 2.6.38's attr, and no PMU */
    CARD,       /* that kernel on a KNC */
    HYBRID,     /* an Alder Lake, with its sysfs under ./pmus */
    NO_PMU,
};

enum { OLD_FLAG_BITS = 19, BIG_CORE_TYPE = 4, SMALL_CORE_TYPE = 10 };

enum { MACHINE_FIELD = 18, X86_64_MACHINE = 62 };

static const enum disguise disguise = DISGUISE;

static long refusal_of_old_kernel(const struct perf_event_attr *attr)
{
    uint64_t flags;
    memcpy(&flags, &attr->read_format + 1, sizeof flags);
    if (flags >> OLD_FLAG_BITS || (attr->inherit && (attr->read_format & PERF_FORMAT_GROUP)))
        return -EINVAL;
    return attr->precise_ip ? -EOPNOTSUPP : 0;
}

static long refusal_of_hybrid(const struct perf_event_attr *attr, long cpu)
{
    uint32_t type = attr->type == PERF_TYPE_HARDWARE ? attr->config >> 32 : attr->type;
    if (cpu < 0 || attr->type == PERF_TYPE_SOFTWARE)
        return 0;
    return type == (cpu == 0 ? BIG_CORE_TYPE : SMALL_CORE_TYPE) ? 0 : -ENOENT;
}

static long open_event(struct perf_event_attr attr, long tid, long cpu, long leader)
{
    long refusal = disguise == HYBRID   ? refusal_of_hybrid(&attr, cpu)
                   : disguise == NO_PMU ? 0
                                        : refusal_of_old_kernel(&attr);
    if (refusal)
        return refusal;
    if (attr.type != PERF_TYPE_SOFTWARE) {
        if (disguise != CARD && disguise != HYBRID)
            return -ENOENT;
        attr.type = PERF_TYPE_SOFTWARE;
        attr.config = PERF_COUNT_SW_PAGE_FAULTS;
        attr.precise_ip = attr.exclusive = 0;
    }
    return __real_machine_syscall(__NR_perf_event_open, (long)&attr, tid, cpu, leader, 0, 0);
}

/* The k1om files that the tests send hold x86-64 code. */
static void make_runnable(char *bytes, long size)
{
    if (size > MACHINE_FIELD && text_after(bytes, "\177ELF"))
        bytes[MACHINE_FIELD] = X86_64_MACHINE;
}

long __wrap_machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (disguise == CARD && number == __NR_write)
        make_runnable((char *)b, c);
    if (number == __NR_perf_event_open)
        return open_event(*(struct perf_event_attr *)a, b, c, d);

    struct path path = {0};
    const char *pmu =
        number == __NR_open ? text_after((char *)a, "/sys/bus/event_source/devices/") : NULL;
    if (pmu) {
        path_add(&path, "pmus/");
        path_add(&path, pmu);
        a = (long)path.text;
    }
    return __real_machine_syscall(number, a, b, c, d, e, f);
}

struct cpuid __wrap_machine_cpuid(uint32_t leaf)
{
    if (disguise != CARD && disguise != HYBRID)
        return __real_machine_cpuid(leaf);
    if (leaf == 0)
        return (struct cpuid){.ebx = 0x756e6547, .edx = 0x49656e69, .ecx = 0x6c65746e};
    return (struct cpuid){.eax = disguise == CARD ? 0xb13 : 0x90672};
}
