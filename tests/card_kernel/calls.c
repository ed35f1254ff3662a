#include "tests/card_kernel/calls.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "mic_agent/machine.h"
#include "tests/card_kernel/command.h"
#include "tests/card_kernel/world.h"

long calls_pass_on(struct call call)
{
    long result = syscall(call.number, call.a, call.b, call.c, call.d, call.e, call.f);
    return result == -1 ? -errno : result;
}

void calls_check_flags(struct call call, long flags, long known)
{
    if (flags & ~known)
        card_fail("Linux 2.6.38 lacks the flags %#lx of system call %ld", flags & ~known,
                  call.number);
}

long machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    /* The next number, name_to_handle_at's elsewhere, flushes a card's caches. */
    if (number < 0 || number > SYS_prlimit64)
        card_fail("Linux 2.6.38 lacks system call %ld", number);
    struct call call = {number, a, b, c, d, e, f};
    long result = calls_on_files(call);
    if (result == CALL_UNKNOWN)
        result = calls_on_process(call);
    if (result == CALL_UNKNOWN)
        card_fail("system call %ld is not scripted", number);

    if (card.owed_ns >= CARD_SLICE_NS && !command_is_caller()) {
        command_watch();
        world_run_until(card.now_ns + card.owed_ns);
        card.owed_ns = 0;
    }
    return result;
}

/* Family 11, model 1, stepping 3. */
struct cpuid machine_cpuid(uint32_t leaf)
{
    struct cpuid vendor = {.eax = 4};
    memcpy(&vendor.ebx, "Genu", sizeof vendor.ebx);
    memcpy(&vendor.edx, "ineI", sizeof vendor.edx);
    memcpy(&vendor.ecx, "ntel", sizeof vendor.ecx);
    if (leaf > 1)
        card_fail("CPUID leaf %#x is not scripted", leaf);
    return leaf ? (struct cpuid){.eax = 0xb13} : vendor;
}

/* The rest of machine.h serves --indices, which the host must refuse for a card. */
uint32_t machine_xsave_offset(G_GNUC_UNUSED uint32_t component)
{
    card_fail("a card has no XSAVE");
}

long machine_clone(G_GNUC_UNUSED long flags, G_GNUC_UNUSED void *stack, G_GNUC_UNUSED void *context,
                   G_GNUC_UNUSED volatile int *cleared_at_end, G_GNUC_UNUSED void (*body)(void *))
{
    card_fail("tasks of the agent's own are not scripted");
}

void machine_signal_return(void)
{
    card_fail("signal handlers are not scripted");
}
