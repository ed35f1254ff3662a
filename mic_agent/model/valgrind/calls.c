#include "mic_agent/model/valgrind/calls.h"

#include "mic_agent/model/sampler.h"
#include "mic_agent/model/valgrind/cpus.h"
#include "mic_agent/model/valgrind/quiet.h"
#include "mic_agent/model/valgrind/report.h"
#include "mic_agent/model/valgrind/turns.h"

static unsigned futex_command(uint64_t operation)
{
    return operation & ~(VKI_FUTEX_PRIVATE_FLAG | VKI_FUTEX_CLOCK_REALTIME);
}

static bool is_futex(uint64_t number, const uint64_t *arguments, unsigned plain, unsigned with_bits)
{
    unsigned command = futex_command(arguments[1]);
    return number == __NR_futex && (command == plain || command == with_bits) &&
           arguments[0] % sizeof(uint32_t) == 0 && core_is_readable(arguments[0], sizeof(uint32_t));
}

/* These never block, and their order among threads does not matter. Some programs make millions. */
static bool is_private(uint64_t number)
{
    return number == __NR_clock_gettime || number == __NR_gettimeofday || number == __NR_time ||
           number == __NR_getpid || number == __NR_gettid || number == __NR_getrusage ||
           number == __NR_rt_sigprocmask;
}

static bool has_sleeper(uint64_t futex)
{
    FOR_EACH_RUNNER (runner)
        if ((uintptr_t)runner->futex == futex)
            return true;
    return false;
}

/* At a barrier, the last thread to have run may be the first on the timeline. It lets the others
 * get there. And since the sleepers come back in their own time, the timeline waits for them. */
static enum verdict wake_futex(const uint64_t *arguments, ULong *result)
{
    const uint32_t *futex = (const uint32_t *)arguments[0];
    unsigned sleepers = 0;
    FOR_EACH_RUNNER (runner) {
        if (runner->futex == futex && runner->state == RUNNER_ACTIVE) {
            running->has_waited = true;
            turns_stand_back();
            return VERDICT_WAIT;
        }
        sleepers +=
            runner->futex == futex && runner->state == RUNNER_AWAY && runner->futex_value != *futex;
    }
    *result = CORE_CALL(futex, futex, arguments[1], arguments[2], 0, 0, arguments[5]);
    if (futex_command(arguments[1]) == VKI_FUTEX_WAKE || (uint32_t)arguments[5] == UINT32_MAX)
        turns_expect(futex, sleepers < (uint32_t)arguments[2] ? sleepers : (uint32_t)arguments[2]);
    return VERDICT_DONE;
}

static enum verdict answer(uint64_t number, const uint64_t *arguments, ULong *result)
{
    if (is_futex(number, arguments, VKI_FUTEX_WAKE, VKI_FUTEX_WAKE_BITSET))
        return wake_futex(arguments, result);
    if (running->futex && *running->futex != running->futex_value) {
        running->futex = NULL;
        *result = -VKI_EAGAIN;
        return VERDICT_DONE;
    }
    return cpus_answer(number, arguments, result) ? VERDICT_DONE : VERDICT_GO;
}

enum verdict calls_judge(VexGuestAMD64State *registers)
{
    uint64_t number = registers->guest_RAX;
    const uint64_t arguments[] = {registers->guest_RDI, registers->guest_RSI, registers->guest_RDX,
                                  registers->guest_R10, registers->guest_R8,  registers->guest_R9};
    if (is_private(number))
        return VERDICT_GO;
    if (!running->has_waited &&
        is_futex(number, arguments, VKI_FUTEX_WAKE, VKI_FUTEX_WAKE_BITSET) &&
        !has_sleeper(arguments[0]))
        return wake_futex(arguments, &registers->guest_RAX);
    if (number == __NR_sched_yield && runner_end > 1) {
        turns_note_pause();
        registers->guest_RAX = 0;
        return VERDICT_DONE;
    }

    if (number == __NR_execve)
        registers->guest_RDI = quiet_path_to_run(arguments[0]);

    bool sleeps = is_futex(number, arguments, VKI_FUTEX_WAIT, VKI_FUTEX_WAIT_BITSET);
    running->futex = sleeps ? (const uint32_t *)arguments[0] : NULL;
    running->futex_value = (uint32_t)arguments[2];
    if (turns_wait_at_call())
        return VERDICT_WAIT;
    enum verdict verdict = answer(number, arguments, &registers->guest_RAX);
    running->is_over = verdict != VERDICT_GO;
    return verdict;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the interface is Valgrind's */
static void before_call(ThreadId id, UInt number, UWord *arguments, UInt count)
{
    if (is_private(number))
        return;
    turns_settle();
    running->is_in_call = true;
    if (number == __NR_execve || number == __NR_execveat || number == __NR_kill) {
        sampler_stop(&running->strand);
        report_all();
    }
}

static void after_call(ThreadId id, UInt number, UWord *arguments, UInt count, SysRes result)
{
    running->is_in_call = false;
    running->futex = NULL;
    if (sr_isError(result))
        return;
    if (number == __NR_mmap)
        page_sizes_set(&machine.page_sizes, sr_Res(result), arguments[1],
                       arguments[3] & CORE_MAP_HUGE);
    else if (number == __NR_madvise &&
             (arguments[2] == CORE_ADVICE_HUGE || arguments[2] == CORE_ADVICE_NOT_HUGE))
        page_sizes_set(&machine.page_sizes, arguments[0], arguments[1],
                       arguments[2] == CORE_ADVICE_HUGE);
    else if (number == __NR_prctl && arguments[0] == VKI_PR_SET_NAME)
        report_name(running->tid, (const char *)arguments[1], false);
}

void calls_start(void)
{
    VG_(needs_syscall_wrapper)(before_call, after_call);
}
