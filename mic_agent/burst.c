#include "mic_agent/burst.h"

#include <linux/ptrace.h>
#include <linux/time.h>
#include <linux/wait.h>

#include <asm/siginfo.h>
#include <asm/signal.h>

#include "mic_agent/breakpoint.h"
#include "mic_agent/pages.h"
#include "mic_agent/proc.h"
#include "mic_agent/registers.h"
#include "mic_agent/sys.h"
#include "mic_agent/thread_status.h"

enum {
    NS_PER_US = 1000,
    NS_PER_S = 1000000000,
    PROMPT_NS = 100000, /* a thread that comes by within this was in the loop already */
    APPROACHES = 8,
    TICK_NS = 1000000,
    ABSENCE_NS = 2000000, /* of its own running time, after which the thread has left the loop */
    TICK_LIMIT = 100,
    COST_RATIO_LIMIT = 4,
    RESTART_UNLESS_HANDLED = 514, /* the kernel's ERESTARTNOHAND */
};

/* Words of user_regs_struct. */
enum { WORD_RAX = 10, WORD_SYSCALL = 15, WORD_RIP = 16, WORD_COUNT = 27 };

struct tracing {
    const struct wire_visit *visit;
    struct burst *burst;
    int fd, signal;
    uint32_t firings;
};

static bool give_up(struct burst *burst, enum wire_outcome outcome, long result)
{
    burst->head.outcome = result == -ESRCH ? WIRE_OUTCOME_MISSED : outcome;
    burst->head.error = -result;
    return false;
}

/* A debugger may want the breakpoints for itself, so its threads get none. */
static bool is_free(struct tracing *tracing, struct thread_status *status)
{
    thread_status_read(status, tracing->visit->tid);
    if (thread_status_number(status, "\nTgid:", 10) != (uint64_t)tracing->visit->pid)
        return give_up(tracing->burst, WIRE_OUTCOME_MISSED, 0);
    return !thread_status_number(status, "\nTracerPid:", 10) ||
           give_up(tracing->burst, WIRE_OUTCOME_TRACED, 0);
}

static bool seize(struct tracing *tracing)
{
    const struct wire_visit *visit = tracing->visit;
    struct thread_status status;
    if (!is_free(tracing, &status))
        return false;
    if (visit->count && thread_status_is_asleep(&status))
        return give_up(tracing->burst, WIRE_OUTCOME_MISSED, 0);
    tracing->signal = thread_status_harmless_signal(&status);
    if (visit->count && !tracing->signal)
        return give_up(tracing->burst, WIRE_OUTCOME_NO_SIGNAL, 0);
    long result = SYS(ptrace, PTRACE_SEIZE, visit->tid, 0, PTRACE_O_TRACEEXEC);
    return result == 0 || give_up(tracing->burst, WIRE_OUTCOME_NO_PTRACE, result);
}

static bool open_breakpoint(struct tracing *tracing, uint64_t period)
{
    tracing->fd = breakpoint_open(tracing->visit->tid, tracing->visit->address, period);
    return tracing->fd >= 0 || give_up(tracing->burst, WIRE_OUTCOME_NO_BREAKPOINT, tracing->fd);
}

static struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(long)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

static void sleep_for(uint64_t ns)
{
    struct timespec time = timespec_of(ns);
    SYS(nanosleep, &time);
}

static uint64_t random_below(uint64_t limit)
{
    return (sys_now_ns() * 0x9e3779b97f4a7c15 >> 32) % limit;
}

/* Waits, without tracing it, until the thread comes by. Says how long it ran until then. */
static bool wait_for_thread(struct tracing *tracing, uint64_t deadline_ns, uint64_t *waited_ns)
{
    if (!open_breakpoint(tracing, 1))
        return false;
    breakpoint_aim(tracing->fd, SYS(gettid), SIGIO);
    breakpoint_arm(tracing->fd, 1);
    uint64_t now = sys_now_ns();
    struct timespec left = timespec_of(now < deadline_ns ? deadline_ns - now : 0);
    sigset_t wanted = SIGNAL_BIT(SIGIO);
    bool has_come = SYS(rt_sigtimedwait, &wanted, 0, &left, sizeof wanted) == SIGIO;
    *waited_ns = breakpoint_armed_ns(tracing->fd);
    SYS(close, tracing->fd);
    return has_come || give_up(tracing->burst, WIRE_OUTCOME_MISSED, 0);
}

/* After a long wait the thread is at the start of its loop, which would be read far too often. So
 * a random moment is tried again. */
static bool approach(struct tracing *tracing)
{
    struct thread_status status;
    if (!is_free(tracing, &status))
        return false;
    uint64_t deadline_ns = sys_now_ns() + (uint64_t)tracing->visit->patience_us * NS_PER_US;
    uint64_t waited_ns = 0, gap_ns = 0;
    for (int attempt = 1; wait_for_thread(tracing, deadline_ns, &waited_ns); attempt++) {
        if (waited_ns < PROMPT_NS || attempt == APPROACHES)
            return true;
        gap_ns = waited_ns > gap_ns ? waited_ns : gap_ns;
        sleep_for(random_below(2 * gap_ns));
    }
    return false;
}

static void on_tick(int signal)
{
    (void)signal;
}

/* waitid has no time limit, so a timer interrupts it. Returns the timer, or -errno. */
static int start_ticks(void)
{
    struct sigaction interrupt = {
        .sa_handler = on_tick, .sa_flags = SA_RESTORER, .sa_restorer = machine_signal_return};
    SYS(rt_sigaction, SIGALRM, &interrupt, 0, sizeof(sigset_t));
    SYS(rt_sigaction, SIGCHLD, &(struct sigaction){.sa_flags = SA_NOCLDSTOP}, 0, sizeof(sigset_t));
    sigset_t tick = SIGNAL_BIT(SIGALRM);
    SYS(rt_sigprocmask, SIG_UNBLOCK, &tick, 0, sizeof tick);

    struct sigevent event = {.sigev_signo = SIGALRM, .sigev_notify = SIGEV_THREAD_ID};
    event.sigev_notify_thread_id = SYS(gettid);
    int timer = 0;
    long result = SYS(timer_create, CLOCK_MONOTONIC, &event, &timer);
    if (result < 0)
        return result;
    SYS(timer_settime, timer, 0, (&(struct itimerspec){{0, TICK_NS}, {0, TICK_NS}}));
    return timer;
}

/* Returns the stop's code, or 0 if the thread has ended, gone to sleep or left the loop. With
 * WNOWAIT the kernel keeps the signal that caused the stop, and delivers it if the tracer ends. */
static int wait_for_stop(const struct tracing *tracing)
{
    int tid = tracing->visit->tid;
    uint64_t first_ns = 0;
    for (int ticks = 0; ticks < TICK_LIMIT; ticks++) {
        siginfo_t change = {0};
        if (SYS(waitid, P_PID, tid, &change, WEXITED | WNOWAIT | __WALL) != -EINTR)
            return change.si_code == CLD_TRAPPED ? change.si_status : 0;
        uint64_t armed_ns = breakpoint_armed_ns(tracing->fd);
        first_ns = ticks ? first_ns : armed_ns;
        struct thread_status status;
        thread_status_read(&status, tid);
        if (armed_ns - first_ns > ABSENCE_NS || thread_status_is_asleep(&status))
            break;
    }
    return 0;
}

/* Ignored signals wake a traced thread, and calls such as epoll_wait then fail with EINTR. This has
 * them start again unless a handler runs. An interrupted close has closed all the same. */
static void mend_interruption(int tid, const uint64_t *words)
{
    if ((long)words[WORD_RAX] == -EINTR && words[WORD_SYSCALL] != __NR_close)
        SYS(ptrace, PTRACE_POKEUSR, tid, WORD_RAX * sizeof *words, -RESTART_UNLESS_HANDLED);
}

static bool is_firing(const struct tracing *tracing, int stop)
{
    siginfo_t cause = {0};
    return stop == tracing->signal &&
           SYS(ptrace, PTRACE_GETSIGINFO, tracing->visit->tid, 0, &cause) == 0 &&
           (cause.si_code == POLL_IN || cause.si_code == POLL_HUP) && cause.si_fd == tracing->fd;
}

static bool is_same_code(const struct wire_visit *visit)
{
    uint64_t code = 0;
    return SYS(ptrace, PTRACE_PEEKTEXT, visit->tid, visit->address, &code) == 0 &&
           (code & visit->code_mask) == visit->code;
}

/* False when the burst is over. */
static bool take_firing(struct tracing *tracing, const uint64_t *words)
{
    const struct wire_visit *visit = tracing->visit;
    struct burst *burst = tracing->burst;
    if (tracing->firings++ == 0) {
        if (!is_same_code(visit))
            return false;
        breakpoint_set_period(tracing->fd, 1);
    }
    /* A handler of the program's may have got in between. */
    if (words[WORD_RIP] == visit->address &&
        registers_read(visit->tid, words, &visit->operand, &burst->vectors[burst->head.count]))
        burst->head.count++;
    return tracing->firings < visit->count;
}

static void follow(struct tracing *tracing)
{
    int tid = tracing->visit->tid;
    for (int stops = 0, stop; (stop = wait_for_stop(tracing)); stops++) {
        uint64_t words[WORD_COUNT] = {0};
        SYS(ptrace, PTRACE_GETREGS, tid, 0, words);
        bool is_in_call = (long)words[WORD_SYSCALL] >= 0;
        bool is_event = stop >> 8; /* job control or an exec: there is no signal to pass on */
        if (is_in_call)
            mend_interruption(tid, words);

        bool is_ours = is_firing(tracing, stop);
        bool goes_on = (!is_ours || take_firing(tracing, words)) && !is_in_call && !is_event &&
                       stops < 4 * WIRE_BURST_LIMIT;
        tracing->burst->head.end_ns = sys_now_ns();
        if (!goes_on)
            breakpoint_disarm(tracing->fd);
        SYS(ptrace, goes_on ? PTRACE_CONT : PTRACE_DETACH, tid, 0, is_ours || is_event ? 0 : stop);
        if (!goes_on)
            return;
    }
}

/* On the thread's own CPU, the two take turns without waking another one. */
static void move_to(int cpu)
{
    uint64_t cpus[WIRE_CPU_LIMIT / 64] = {0};
    cpus[cpu % WIRE_CPU_LIMIT / 64] = 1ULL << cpu % 64;
    SYS(sched_setaffinity, 0, sizeof cpus, cpus);
}

/* Returns how long the thread ran meanwhile. */
static uint64_t trace(struct tracing *tracing)
{
    const struct wire_visit *visit = tracing->visit;
    move_to(thread_status_cpu(visit->tid));
    if (!open_breakpoint(tracing, visit->skip + 1))
        return 0;
    int timer = start_ticks();
    if (timer >= 0 && seize(tracing)) {
        breakpoint_aim(tracing->fd, visit->tid, tracing->signal);
        struct wire_burst *head = &tracing->burst->head;
        head->begin_ns = sys_now_ns();
        breakpoint_arm(tracing->fd, visit->count);
        follow(tracing);
        head->outcome = head->count ? WIRE_OUTCOME_READ : WIRE_OUTCOME_MISSED;
    }
    uint64_t armed_ns = breakpoint_armed_ns(tracing->fd);
    SYS(close, tracing->fd);
    SYS(timer_delete, timer);
    return armed_ns;
}

/* Some programs start new threads for each step, which then do the same work. */
static void replace_ended_thread(struct wire_visit *visit)
{
    if (SYS(tgkill, visit->pid, visit->tid, 0) != -ESRCH)
        return;
    int *tids = sys_allocate(PROC_ID_LIMIT * sizeof *tids);
    int count = proc_read_threads(visit->pid, tids);
    if (count > 1)
        visit->tid = tids[1 + random_below(count - 1)];
    SYS(munmap, tids, PROC_ID_LIMIT * sizeof *tids);
}

void burst_read(struct wire_visit *visit, struct burst *burst)
{
    if (visit->data_address)
        pages_look_up(visit, &burst->head);
    move_to(visit->cpu);
    sleep_for((uint64_t)visit->delay_us * NS_PER_US);
    replace_ended_thread(visit);
    burst->head.tid = visit->tid;
    struct tracing tracing = {visit, burst};
    uint64_t armed_ns = approach(&tracing) ? trace(&tracing) : 0;

    /* Where executions lie far apart, the thread's time was mostly its own work. */
    struct timespec used = {0};
    SYS(clock_gettime, CLOCK_THREAD_CPUTIME_ID, &used);
    uint64_t own_ns = (uint64_t)used.tv_sec * NS_PER_S + used.tv_nsec;
    uint64_t limit_ns = COST_RATIO_LIMIT * own_ns;
    burst->head.cost_ns = own_ns + armed_ns < limit_ns ? own_ns + armed_ns : limit_ns;
}

void burst_rehearse(struct wire_visit *visit, struct burst *burst)
{
    struct tracing tracing = {visit, burst};
    if (seize(&tracing) && open_breakpoint(&tracing, 1))
        burst->head.outcome = WIRE_OUTCOME_READ;
}
