#include "mic_agent/tracers.h"

#include <linux/futex.h>
#include <linux/prctl.h>
#include <linux/sched.h>
#include <linux/wait.h>

#include <asm/signal.h>

#include "mic_agent/burst.h"
#include "mic_agent/link.h"
#include "mic_agent/proc.h"
#include "mic_agent/registers.h"
#include "mic_agent/runtime.h"
#include "mic_agent/sys.h"

enum { STACK_SIZE = 128 << 10 };

struct tracer {
    _Alignas(16) uint8_t stack[STACK_SIZE];
    void (*work)(struct wire_visit *, struct burst *); /* NULL for a free place */
    struct wire_visit visit;
    struct burst burst;
    int tid;
    volatile int is_alive; /* the kernel clears it */
};

static struct tracer *tracers;

/* Tracers are processes outside the job, so that whatever stops the agent leaves no thread of the
 * program waiting. Where Yama lets only ancestors trace, they have to be threads of the agent. */
static bool are_threads;

static void live(void *context)
{
    struct tracer *tracer = context;
    sigset_t all = ~(sigset_t)0;
    SYS(rt_sigprocmask, SIG_BLOCK, &all, 0, sizeof all);
    if (!are_threads) {
        SYS(prctl, PR_SET_PDEATHSIG, SIGKILL);
        SYS(setpgid, 0, 0);
    }
    tracer->work(&tracer->visit, &tracer->burst);
}

/* Descriptors are not shared, so a tracer's breakpoint ends with it. */
static void start(struct tracer *tracer, const struct wire_visit *visit,
                  void (*work)(struct wire_visit *, struct burst *))
{
    tracer->work = work;
    tracer->visit = *visit;
    tracer->burst.head = (struct wire_burst){.id = visit->id};
    tracer->is_alive = true;
    long flags = CLONE_VM | CLONE_CHILD_CLEARTID | (are_threads ? CLONE_THREAD | CLONE_SIGHAND : 0);
    tracer->tid = machine_clone(flags, tracer->stack + STACK_SIZE, tracer, &tracer->is_alive, live);
    if (tracer->tid < 0) {
        tracer->burst.head.error = -tracer->tid;
        tracer->is_alive = false;
    }
}

static bool has_ended(const struct tracer *tracer, int options)
{
    if (are_threads || tracer->tid < 0)
        return !tracer->is_alive;
    return SYS(wait4, tracer->tid, 0, __WCLONE | options) != 0;
}

static void report(struct tracer *tracer)
{
    const struct burst *burst = &tracer->burst;
    link_send(WIRE_BURST, burst, sizeof burst->head + burst->head.count * sizeof *burst->vectors,
              "");
    tracer->work = NULL;
}

static enum wire_outcome rehearse(int pid, int tid)
{
    start(tracers, &(struct wire_visit){.pid = pid, .tid = tid, .address = (uintptr_t)live},
          burst_rehearse);
    while (!has_ended(tracers, 0))
        SYS(futex, &tracers->is_alive, FUTEX_WAIT, true);
    return tracers->burst.head.outcome;
}

/* The main thread may have ended before the others. */
static void rehearse_on_process(int pid)
{
    int count = 0;
    const int *tids = proc_list_threads(pid, &count);
    rehearse(proc_family_of(pid).pid, count > 0 ? tids[count - 1] : pid);
}

static void rehearse_on_child(void)
{
    int child = SYS(fork);
    if (child == 0) {
        SYS(prctl, PR_SET_PDEATHSIG, SIGKILL);
        SYS(pause);
        sys_exit(0);
    }
    if (child < 0) {
        tracers->burst.head.error = -child;
        return;
    }
    if (rehearse(child, child) == WIRE_OUTCOME_NO_PTRACE) {
        are_threads = true;
        rehearse(child, child);

        /* Ctrl-Z would stop a tracer along with the agent, before it had passed the signal on. */
        sigset_t stops = SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU);
        SYS(rt_sigprocmask, SIG_BLOCK, &stops, 0, sizeof stops);
    }
    SYS(kill, child, SIGKILL);
    SYS(wait4, child);
}

void tracers_rehearse(int pid)
{
    tracers = sys_allocate(WIRE_TRACER_LIMIT * sizeof *tracers);
    registers_locate();
    if (pid)
        rehearse_on_process(pid);
    else
        rehearse_on_child();
    report(tracers);
}

bool tracers_are_wanted(void)
{
    return tracers;
}

void tracers_visit(const struct wire_visit *visit)
{
    for (int i = 0; i < WIRE_TRACER_LIMIT; i++) {
        if (!tracers[i].work) {
            start(&tracers[i], visit, burst_read);
            return;
        }
    }
    LINK_SEND(WIRE_BURST, &(struct wire_burst){.id = visit->id});
}

void tracers_collect(void)
{
    for (int i = 0; tracers && i < WIRE_TRACER_LIMIT; i++)
        if (tracers[i].work && !tracers[i].is_alive && has_ended(&tracers[i], WNOHANG))
            report(&tracers[i]);
}
