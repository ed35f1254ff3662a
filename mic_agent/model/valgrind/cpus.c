#include "mic_agent/model/valgrind/cpus.h"

#include "mic_agent/model/placement.h"
#include "mic_agent/model/valgrind/turns.h"

static unsigned cpu_count(void)
{
    return machine.settings.cores * MODEL_CORE_THREADS;
}

static bool is_writable(uint64_t address, uint64_t size)
{
    return VG_(am_is_valid_for_client)(address, size, VKI_PROT_WRITE);
}

static long get_affinity(uint32_t room, uint64_t address)
{
    unsigned size = (cpu_count() + 63) / 64 * sizeof(uint64_t);
    if (room < size || room % sizeof(uint64_t))
        return -VKI_EINVAL;
    if (!is_writable(address, size))
        return -VKI_EFAULT;
    uint8_t *mask = VG_(memset)((void *)address, 0, size);
    for (unsigned cpu = 0; cpu < cpu_count(); cpu++)
        mask[cpu / 8] |= 1 << cpu % 8;
    return size;
}

static bool put_number(uint64_t address, uint32_t number)
{
    if (address && is_writable(address, sizeof number))
        *(uint32_t *)address = number;
    else if (address)
        return false;
    return true;
}

static void write_list(int fd)
{
    char text[16];
    VG_(write)(fd, text, (Int)VG_(sprintf)(text, "0-%u\n", cpu_count() - 1));
}

static void write_descriptions(int fd)
{
    unsigned cores = machine.settings.cores;
    for (unsigned cpu = 0; cpu < cpu_count(); cpu++) {
        char text[512];
        unsigned size = VG_(sprintf)(
            text,
            "processor\t: %u\nmodel name\t: micprof's model of a Xeon Phi\ncpu MHz\t\t: 1000.000\n"
            "physical id\t: 0\nsiblings\t: %u\ncore id\t\t: %u\ncpu cores\t: %u\n"
            "flags\t\t: fpu sse sse2 ssse3 sse4_1 sse4_2 popcnt avx avx2 fma\n\n",
            cpu, cpu_count(), placement_core(cores, cpu), cores);
        VG_(write)(fd, text, (Int)size);
    }
}

/* The C library counts CPUs by the first two, and LLVM's OpenMP checks its count against the last.
 */
static bool open_file(uint64_t path, uint64_t flags, ULong *result)
{
    enum { CLOSE_ON_EXEC = 02000000 };
    bool is_list = core_is_text(path, "/sys/devices/system/cpu/online") ||
                   core_is_text(path, "/sys/devices/system/cpu/possible");
    if (!is_list && !core_is_text(path, "/proc/cpuinfo"))
        return false;
    int fd = (int)CORE_CALL(memfd_create, "cpus", (flags & CLOSE_ON_EXEC) != 0);
    if (fd >= 0) {
        (is_list ? write_list : write_descriptions)(fd);
        VG_(lseek)(fd, 0, VKI_SEEK_SET);
    }
    *result = (ULong)(long)fd;
    return true;
}

bool cpus_answer(uint64_t number, const uint64_t *arguments, ULong *result)
{
    if (number == __NR_sched_getaffinity)
        *result = get_affinity((uint32_t)arguments[1], arguments[2]);
    else if (number == __NR_sched_setaffinity) /* the placement decides */
        *result = core_is_readable(arguments[2], 1) ? 0 : -VKI_EFAULT;
    else if (number == __NR_getcpu)
        *result = put_number(arguments[0], runner_cpu(running)) && put_number(arguments[1], 0)
                      ? 0
                      : -VKI_EFAULT;
    else
        return number == __NR_openat && open_file(arguments[1], arguments[2], result);
    return true;
}
