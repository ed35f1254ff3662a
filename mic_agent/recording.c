#include "mic_agent/recording.h"

#include <linux/eventpoll.h>
#include <linux/resource.h>

#include "mic_agent/child.h"
#include "mic_agent/files.h"
#include "mic_agent/link.h"
#include "mic_agent/modelling.h"
#include "mic_agent/newcomers.h"
#include "mic_agent/proc.h"
#include "mic_agent/rings.h"
#include "mic_agent/sampling.h"
#include "mic_agent/sideband.h"
#include "mic_agent/streams.h"
#include "mic_agent/sys.h"
#include "mic_agent/tracers.h"

enum {
    FIRST_ROUND_MS = 6, /* soon, to open the files of a short-lived program while they exist */
    ROUND_MS = 100,
    RESTING_ROUND_MS = 200, /* a killed recording may lose 250 */
    COUNTING_TURN_MS = 20,
    TURN_TO_CHANGE_RATIO = 4,
    AGENT_NICENESS = -10,
};

static struct wire_start settings;
static int epoll_fd = -1;
static uint64_t start_ns, due_ns, turn_due_ns, reading_due_ns, round_ms;

static bool move_home(void)
{
    uint64_t mask[WIRE_CPU_LIMIT / 64] = {0};
    for (uint32_t i = 0; i < settings.home_count && i < WIRE_HOME_CPUS; i++)
        mask[settings.home_cpus[i] % WIRE_CPU_LIMIT / 64] |= 1ULL << settings.home_cpus[i] % 64;
    return settings.home_count && SYS(sched_setaffinity, 0, sizeof mask, mask) == 0;
}

static bool start_all(char **environment, struct wire_started *started, struct wire_failed *failure)
{
    /* The fork comes first: the command must not see the agent's limits, priority or CPUs. */
    int command = started->command_pid = child_fork(environment);
    epoll_fd = SYS(epoll_create1, EPOLL_CLOEXEC);
    if (command < 0 || epoll_fd < 0) {
        *failure = (struct wire_failed){.step = WIRE_STEP_FORK,
                                        .error = command < 0 ? -command : -epoll_fd};
        return false;
    }
    started->is_at_home = move_home();

    /* Among hundreds of busy threads the agent needs more than an equal share. Root only. */
    SYS(setpriority, PRIO_PROCESS, 0, AGENT_NICENESS);

    if (settings.only_counts)
        proc_omit_maps();
    newcomers_start(&settings);
    if (modelling_is_on())
        modelling_start(epoll_fd);
    else if (!sampling_start(&settings, command, epoll_fd, failure))
        return false;
    start_ns = sys_now_ns();
    reading_due_ns =
        settings.interval_ms ? start_ns + (uint64_t)settings.interval_ms * NS_PER_MS : UINT64_MAX;
    started->ring_pages = settings.ring_pages;
    return !command || child_release(failure);
}

static void hurry(void)
{
    round_ms = FIRST_ROUND_MS;
    due_ns = sys_now_ns() + round_ms * NS_PER_MS;
}

void recording_start(const struct wire_start *start, char **environment)
{
    settings = *start;
    struct wire_started started = {0};
    struct wire_failed failure = {0};
    if (!start_all(environment, &started, &failure)) {
        child_end();
        epoll_fd = -1;
        LINK_SEND(WIRE_FAILED, &failure);
        return;
    }
    LINK_SEND(WIRE_STARTED, &started);
    if (settings.scope == WIRE_SCOPE_PROCESS)
        proc_report_process(settings.pid);
    else if (settings.scope == WIRE_SCOPE_CPUS && !settings.only_counts)
        proc_report_all();
    hurry();
}

void recording_judge(const struct wire_verdict *verdict)
{
    if (epoll_fd < 0)
        return;
    newcomers_judge(verdict);
    if (verdict->is_wanted)
        hurry();
}

int recording_fd(void)
{
    return epoll_fd;
}

int recording_timeout_ms(void)
{
    if (epoll_fd < 0)
        return -1;
    if (newcomers_are_sought())
        return NEWCOMERS_LOOK_MS;
    uint64_t now = sys_now_ns(), next = due_ns < reading_due_ns ? due_ns : reading_due_ns;
    return now < next ? (int)((next - now) / NS_PER_MS + 1) : 0;
}

static void run_round(uint64_t now, bool is_last)
{
    struct wire_round round = {now - start_ns};
    if (modelling_is_on()) {
        round.elapsed_ns = modelling_relay(is_last);
    } else {
        tracers_collect();
        (is_last ? sampling_stop : sampling_drain)();
    }
    LINK_SEND(WIRE_ROUND, &round);
}

/* A change of turn interrupts each thread once for each of its counters, which on a full card is
 * over 100,000 times. */
static void pass_turn(void)
{
    uint64_t before = sys_now_ns();
    if (before < turn_due_ns)
        return;
    sampling_pass_turn();
    uint64_t after = sys_now_ns();
    turn_due_ns = after + (after - before) * TURN_TO_CHANGE_RATIO;
}

/* Intervals keep to their beat, and one that is missed joins the next. */
static void end_interval(uint64_t now)
{
    sampling_read();
    LINK_SEND(WIRE_INTERVAL, &(struct wire_round){now - start_ns});
    uint64_t interval_ns = (uint64_t)settings.interval_ms * NS_PER_MS;
    reading_due_ns = now + interval_ns - (now - start_ns) % interval_ns;
}

/* Waking up is most of what the agent costs. But where tasks start and files are mapped, more are
 * likely to follow, and those must be seen soon. */
static uint64_t longest_round_ms(void)
{
    if (settings.turns > 1)
        return settings.only_counts ? COUNTING_TURN_MS : ROUND_MS;
    return settings.may_rest && !sideband_take_news() ? RESTING_ROUND_MS : ROUND_MS;
}

static void advance(bool was_woken)
{
    if (newcomers_are_sought())
        newcomers_look();
    uint64_t now = sys_now_ns();
    bool is_due = now >= due_ns && !newcomers_await_verdict();
    if (is_due || (was_woken && (modelling_is_on() || rings_are_filling())))
        run_round(now, false);
    if (now >= reading_due_ns)
        end_interval(now);
    if (!is_due)
        return;

    uint64_t longest_ms = longest_round_ms();
    round_ms = round_ms * 4 < longest_ms ? round_ms * 4 : longest_ms;
    due_ns = now + round_ms * NS_PER_MS;
    if (!modelling_is_on())
        pass_turn();
    if (settings.scope == WIRE_SCOPE_PROCESS && !child_is_running() && proc_has_ended(settings.pid))
        recording_finish(0);
}

/* They bear a mark, which the rings' counters do not. */
static void add_others(const int others[RECORDING_OTHERS])
{
    static int added;
    struct epoll_event marked = {.events = EPOLLIN, .data = true};
    while (added < RECORDING_OTHERS && settings.may_rest)
        settings.may_rest = SYS(epoll_ctl, epoll_fd, EPOLL_CTL_ADD, others[added++], &marked) == 0;
}

enum { RING_IS_READY = 1, OTHER_IS_READY = 2 };

static unsigned take_edges(int timeout_ms)
{
    struct epoll_event edges[256];
    long count = SYS(epoll_wait, epoll_fd, edges, sizeof edges / sizeof *edges, timeout_ms);
    unsigned ready = 0;
    for (long i = 0; i < count; i++)
        ready |= edges[i].data ? OTHER_IS_READY : RING_IS_READY;
    return ready;
}

void recording_advance(bool was_woken)
{
    if (epoll_fd < 0)
        return;
    if (was_woken)
        take_edges(0);
    advance(was_woken);
}

bool recording_rest(const int others[RECORDING_OTHERS])
{
    if (epoll_fd < 0)
        return false;
    add_others(others);
    if (!settings.may_rest)
        return false;
    unsigned ready = take_edges(recording_timeout_ms());
    advance(ready & RING_IS_READY);
    return !(ready & OTHER_IS_READY);
}

void recording_finish(int wait_status)
{
    if (epoll_fd < 0)
        return;
    epoll_fd = -1;
    run_round(sys_now_ns(), true);
    streams_finish();
    files_stop_pacing();
    link_send_number(WIRE_DONE, wait_status);
}
