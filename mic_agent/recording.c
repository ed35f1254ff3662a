#include "mic_agent/recording.h"

#include <linux/eventpoll.h>
#include <linux/resource.h>

#include "mic_agent/child.h"
#include "mic_agent/counters.h"
#include "mic_agent/files.h"
#include "mic_agent/link.h"
#include "mic_agent/proc.h"
#include "mic_agent/rings.h"
#include "mic_agent/sys.h"

enum {
    NS_PER_MS = 1000000,
    FIRST_ROUND_MS = 6, /* soon, to open the files of a short-lived program while they exist */
    ROUND_MS = 100,
    SPARE_DESCRIPTORS = 24,
    ATTACH_ATTEMPTS = 5,
    AGENT_NICENESS = -10,
};

static struct wire_start settings;
static int epoll_fd = -1;
static uint64_t start_ns, due_ns, round_ms;
static int turn;

static struct rlimit raise_limit(int resource)
{
    struct rlimit limit = {0};
    SYS(getrlimit, resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    SYS(setrlimit, resource, &limit);
    return limit;
}

static bool open_counters(const int *tids, size_t count, struct wire_failed *failure)
{
    uint64_t needed = count * counters_per_task() + SPARE_DESCRIPTORS;
    uint64_t limit = raise_limit(RLIMIT_NOFILE).rlim_max;
    if (needed > limit) {
        /* Only root may raise the hard limit. */
        if (SYS(setrlimit, RLIMIT_NOFILE, (&(struct rlimit){needed, needed})) < 0) {
            *failure = (struct wire_failed){
                .step = WIRE_STEP_DESCRIPTORS, .error = EMFILE, .needed = needed, .limit = limit};
            return false;
        }
        limit = needed;
    }
    files_set_descriptor_limit((long)limit - SPARE_DESCRIPTORS / 2);
    return counters_open(tids, count, failure);
}

/* Both lists are in the kernel's order, so a new thread is at the end. */
static bool has_new_thread(const int *before, int before_count, const int *after, int after_count)
{
    for (int i = 0; i < before_count && after_count > 0; i++)
        if (before[i] == after[after_count - 1])
            return false;
    return after_count > 0;
}

/* A thread born while its parent's counters are being opened may inherit some, all or none of
 * them, so the attempt is made again. */
static bool attach(int pid, struct wire_failed *failure)
{
    int *before = sys_allocate(PROC_ID_LIMIT * sizeof *before);
    int *after = sys_allocate(PROC_ID_LIMIT * sizeof *after);
    for (int attempt = 1;; attempt++) {
        int count = proc_list_threads(pid, before);
        if (count <= 0) {
            *failure = (struct wire_failed){.step = WIRE_STEP_THREADS, .error = -count};
            return false;
        }
        if (!open_counters(before, count, failure))
            return false;
        if (attempt == ATTACH_ATTEMPTS ||
            !has_new_thread(before, count, after, proc_list_threads(pid, after)))
            return true;
        counters_close();
    }
}

static bool start_counting(int command, struct wire_failed *failure)
{
    int task = settings.scope == WIRE_SCOPE_COMMAND ? command : -1;
    if (settings.scope == WIRE_SCOPE_PROCESS) {
        settings.pid = proc_process_of(settings.pid);
        if (!attach(settings.pid, failure))
            return false;
    } else if (!open_counters(&task, 1, failure)) {
        return false;
    }

    raise_limit(RLIMIT_MEMLOCK);
    if (!rings_map(&settings.ring_pages, epoll_fd, failure))
        return false;

    /* Among hundreds of busy threads the agent needs more than an equal share. Root only. */
    SYS(setpriority, PRIO_PROCESS, 0, AGENT_NICENESS);

    start_ns = sys_now_ns();
    if (settings.scope != WIRE_SCOPE_COMMAND) { /* a command's counters start at its exec */
        counters_switch(WIRE_NONE, true);
        counters_switch(0, true);
    }
    return true;
}

static bool start_all(char *words, size_t size, char **environment, struct wire_failed *failure)
{
    /* The fork comes first: the command must not see the agent's limits or priority. */
    int command = size ? child_fork(words, size, environment) : 0;
    epoll_fd = SYS(epoll_create1, EPOLL_CLOEXEC);
    if (command < 0 || epoll_fd < 0) {
        *failure = (struct wire_failed){.step = WIRE_STEP_FORK,
                                        .error = command < 0 ? -command : -epoll_fd};
        return false;
    }
    if (!start_counting(command, failure))
        return false;
    *failure = (struct wire_failed){.step = WIRE_STEP_EXEC, .error = size ? -child_release() : 0};
    return !failure->error;
}

void recording_start(const struct wire_start *start, char *words, size_t size, char **environment)
{
    settings = *start;
    struct wire_failed failure = {0};
    if (!start_all(words, size, environment, &failure)) {
        child_end();
        epoll_fd = -1;
        LINK_SEND(WIRE_FAILED, &failure);
        return;
    }
    LINK_SEND(WIRE_STARTED, &(struct wire_started){settings.ring_pages});
    if (settings.scope == WIRE_SCOPE_PROCESS)
        proc_report_process(settings.pid);
    else if (settings.scope == WIRE_SCOPE_CPUS)
        proc_report_all();
    round_ms = FIRST_ROUND_MS;
    due_ns = start_ns + round_ms * NS_PER_MS;
}

int recording_fd(void)
{
    return epoll_fd;
}

int recording_timeout_ms(void)
{
    if (epoll_fd < 0)
        return -1;
    uint64_t now = sys_now_ns();
    return now < due_ns ? (int)((due_ns - now) / NS_PER_MS + 1) : 0;
}

static void run_round(uint64_t now)
{
    rings_drain();
    LINK_SEND(WIRE_ROUND, &(struct wire_round){now - start_ns});
}

void recording_advance(bool ring_is_filling)
{
    if (epoll_fd < 0)
        return;
    if (ring_is_filling) {
        struct epoll_event edges[256];
        SYS(epoll_wait, epoll_fd, edges, sizeof edges / sizeof *edges, 0);
    }
    uint64_t now = sys_now_ns();
    if (ring_is_filling || now >= due_ns)
        run_round(now);
    if (now < due_ns)
        return;

    round_ms = round_ms * 4 < ROUND_MS ? round_ms * 4 : ROUND_MS;
    due_ns = now + round_ms * NS_PER_MS;
    if (settings.turns > 1) {
        counters_switch(turn, false);
        turn = (turn + 1) % (int)settings.turns;
        counters_switch(turn, true);
    }
    if (settings.scope == WIRE_SCOPE_PROCESS && !child_is_running() && proc_has_ended(settings.pid))
        recording_finish(0);
}

void recording_finish(int wait_status)
{
    if (epoll_fd < 0)
        return;
    epoll_fd = -1;

    /* On the card, inherited counters outlive the descriptors of their parents. */
    counters_switch(turn, false);
    counters_switch(WIRE_NONE, false);

    run_round(sys_now_ns());
    rings_report_unannounced_loss();
    counters_report_totals();
    link_send_number(WIRE_DONE, wait_status);
}
