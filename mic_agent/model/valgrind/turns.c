#include "mic_agent/model/valgrind/turns.h"

#include "mic_agent/model/sampler.h"
#include "mic_agent/model/valgrind/report.h"
#include "mic_agent/model/valgrind/spins.h"

enum {
    LONE_TRACE_WORDS = 1 << 12, /* with nobody to switch to, a trace can stay in the real L1 */

    /* A switch takes as long as thousands of instructions, so only so many atomic ones may wait. */
    ATOMIC_COST = TRACE_WORDS / 4,
    CREDIT_LIMIT = 64 * ATOMIC_COST,

    SYSTEM_CALL_NS = 1000,
};

struct runner *running;

static struct model_session *session;
static struct timeline timeline;
static struct runner *by_valgrind_id[MODEL_THREAD_LIMIT + 2];

/* Threads that are about to ask for the baton. Whether they are early or late must not matter. */
static struct {
    unsigned births, sleepers;
    const uint32_t *futex;
} expected;

/* A thread that ends the process waits for the others to go, outside model time. */
static struct runner *reaper;

void WRAP(vgPlain_reap_threads)(ThreadId id), REAL(vgPlain_reap_threads)(ThreadId id);
void WRAP(vgPlain_reap_threads)(ThreadId id)
{
    reaper = running;
    REAL(vgPlain_reap_threads)(id);
    reaper = NULL;
}

uint64_t turns_now(void)
{
    return timeline.now;
}

static void join(struct runner *runner)
{
    /* What it waited for may have been another process. */
    if (!timeline.count && timeline.now < session->latest_ns)
        timeline.now = session->latest_ns;
    runner->state = RUNNER_ACTIVE;
    timeline_join(&timeline, &runner->strand);
}

static void begin_turn(struct runner *runner)
{
    static uint64_t turns;
    running = runner;
    runner->turn = ++turns;
    runner->strand.next = runner->strand.end = runner->cursor = runner->trace;
    runner->strand.foreseen = NULL;
    runner->limit = runner->trace + (runner_end > 1 ? TRACE_WORDS : LONE_TRACE_WORDS);
    runner->is_over = runner->is_in_call = false;
    runner->pauses = 0;
}

static void end_turn(struct runner *runner)
{
    runner->credit += (unsigned)(runner->cursor - runner->trace);
    if (runner->credit > CREDIT_LIMIT)
        runner->credit = CREDIT_LIMIT;

    /* Before an exec, Valgrind reaps the other threads by a call that the linker cannot wrap. A
     * thread that only yields there would hold the timeline's earliest place for ever. */
    bool only_yields = runner->cursor == runner->trace && !runner->is_over;
    if (runner->is_in_call || runner == reaper || only_yields) {
        runner->state = RUNNER_AWAY;
        runner->watch = (struct watch){0};
        timeline_leave(&timeline, &runner->strand);
    } else {
        runner->strand.end = runner->cursor;
        spins_review_turn(runner, &timeline);
    }
}

/* Returns false for a thread that is being born, or has ended. */
static bool admit(struct waiter *waiter)
{
    FOR_EACH_RUNNER (runner) {
        if (runner->tid != waiter->tid)
            continue;
        runner->waiter = waiter;
        if (runner->state == RUNNER_AWAY) {
            expected.sleepers -= expected.sleepers && runner->futex == expected.futex;
            runner->futex = NULL;
            join(runner);
        }
        return true;
    }
    return false;
}

static void publish_time(void)
{
    if (session->latest_ns < timeline.now)
        session->latest_ns = timeline.now;
}

static struct runner *next_to_run(void)
{
    struct runner *runner;
    do {
        spins_wake_overdue(&timeline);
        runner = (struct runner *)timeline_advance(&timeline);
    } while (runner && (spins_pass_write(runner, &timeline) || spins_hold(runner, &timeline)));
    publish_time();
    return runner;
}

/* Returns whether the baton has gone, or been dropped. */
static bool hand_on(struct runner *last)
{
    for (struct waiter *waiter; (waiter = baton_take_arrival());) {
        if (!admit(waiter)) {
            baton_pass(waiter);
            return true;
        }
    }
    if (expected.births || expected.sleepers) {
        if (!baton_await_arrival())
            expected.sleepers = 0;
        return false;
    }

    struct runner *next = next_to_run();
    report_now_and_then();
    if (!next)
        return baton_drop();
    if (next != last && !next->waiter) {
        baton_await_arrival();
        return false;
    }
    struct waiter *waiter = next->waiter;
    next->waiter = NULL;
    begin_turn(next);
    if (waiter)
        baton_pass(waiter);
    else
        baton_keep(next->tid);
    return true;
}

void turns_dispatch(void)
{
    struct runner *last = running;
    running = NULL;
    if (last)
        end_turn(last);
    while (!hand_on(last))
        continue;
}

bool turns_wait_at_call(void)
{
    running->has_waited = !running->has_waited;
    return running->is_over = running->has_waited;
}

bool turns_wait_at_atomic(void)
{
    if (!running->has_waited) {
        if (runner_end == 1 || running->credit < ATOMIC_COST)
            return false;
        running->credit -= ATOMIC_COST;
    }
    return turns_wait_at_call();
}

void turns_stand_back(void)
{
    running->is_over = true;
    running->strand.clock = timeline.window_end;
}

void turns_expect(const uint32_t *futex, unsigned count)
{
    expected.futex = futex;
    expected.sleepers = count;
}

void turns_note_pause(void)
{
    running->is_over |= ++running->pauses >= SPIN_PAUSES && runner_end > 1;
}

void turns_settle(void)
{
    running->strand.end = running->cursor;
    strand_replay(&running->strand, UINT64_MAX);
    running->strand.clock += SYSTEM_CALL_NS;
}

void turns_note_unmapping(Addr start, SizeT size)
{
    spins_forget(start, size, &timeline);
}

void turns_give_up(void)
{
    report_all();
    VG_(exit)(1);
    __builtin_unreachable();
}

static void set_register(ThreadId id, int shadow, int offset, const void *value, size_t size)
{
    VG_(set_shadow_regs_area)(id, shadow, offset, size, value);
}

/* With its count of blocks at 0, Valgrind ends a time slice, which is where it lets go safely. */
static void enter_code(ThreadId id, ULong blocks)
{
    set_register(id, 1, SHADOW_CURSOR, &running->cursor, sizeof running->cursor);
    set_register(id, 1, SHADOW_LIMIT, &running->limit, sizeof running->limit);
    running->is_in_call = false;
    if (running->is_over || running->cursor >= running->limit)
        set_register(id, 0, offsetof(VexGuestAMD64State, host_EvC_COUNTER), &(UInt){0},
                     sizeof(UInt));
}

static void leave_code(ThreadId id, ULong blocks)
{
    VG_(get_shadow_regs_area)(id, (UChar *)&running->cursor, 1, SHADOW_CURSOR, sizeof(uint64_t));
}

static void conceive(ThreadId parent, ThreadId id)
{
    struct runner *runner = by_valgrind_id[id] = runner_new();
    if (!runner) {
        report_obstacle(WIRE_OBSTACLE_THREADS, 0, "");
        turns_give_up();
    }
    runner->parent_tid = running ? running->tid : 0;
    runner->credit = CREDIT_LIMIT;
    expected.births++;
}

static void be_born(ThreadId id)
{
    struct runner *runner = by_valgrind_id[id];
    expected.births--;
    runner->tid = VG_(gettid)();
    join(runner);
    begin_turn(runner);
    runner->is_over = true;
    if (runner->parent_tid)
        report_birth(runner, VG_(getpid)());
}

static void die(ThreadId id)
{
    struct runner *runner = by_valgrind_id[id];
    if (runner->state == RUNNER_UNBORN) {
        expected.births--;
    } else {
        turns_settle();
        sampler_stop(&runner->strand);
        report_death(runner);
        timeline_leave(&timeline, &runner->strand);
        if (!timeline.count)
            timeline.now = runner->strand.clock;
        publish_time();
        running = NULL;
    }
    runner_free(runner);
}

static int forking_pid;

static void before_fork(ThreadId id)
{
    forking_pid = VG_(getpid)();
    report_all();
}

/* The child starts with its parent's caches, and from then on has its own. */
static void in_child(ThreadId id)
{
    struct runner *survivor = running;
    FOR_EACH_RUNNER (runner)
        if (runner != survivor)
            runner_free(runner);
    runner_make_first(survivor);
    timeline.count = expected.births = expected.sleepers = 0;
    survivor->state = RUNNER_AWAY; /* Valgrind asks for a new baton next */
    survivor->watch = (struct watch){0};
    survivor->parent_tid = survivor->tid;
    survivor->tid = VG_(gettid)();
    running = NULL;
    report_birth(survivor, forking_pid);
}

void turns_start(struct model_session *shared)
{
    session = shared;
    timeline.now = session->latest_ns;
    VG_(track_start_client_code)(enter_code);
    VG_(track_stop_client_code)(leave_code);
    VG_(track_pre_thread_ll_create)(conceive);
    VG_(track_pre_thread_first_insn)(be_born);
    VG_(track_pre_thread_ll_exit)(die);
    VG_(atfork)(before_fork, NULL, in_child);
}
