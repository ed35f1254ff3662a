#include "mic_agent/newcomers.h"

#include "mic_agent/followed.h"
#include "mic_agent/link.h"
#include "mic_agent/offload.h"
#include "mic_agent/sampling.h"
#include "mic_agent/sys.h"
#include "mic_agent/task_set.h"

enum { NEWCOMER_LIMIT = 1 << 16 };

/* How long to wait: an id is given out before /proc shows it, and the offload daemon allows its
 * child ten seconds to start. */
enum { APPEARANCE_MS = 50, EXEC_MS = 10000, VERDICT_MS = 500 };

static struct newcomer {
    int id;
    bool is_expected;
    uint64_t unborn_ns; /* when it was last known not to exist */
    uint64_t asked_ns;
} newcomers[NEWCOMER_LIMIT];
static size_t count;
static struct task_set listed;

static bool opens_threads, seeks_offload;
static int latest_id, id_limit;
static uint64_t looked_ns;

void newcomers_start(const struct wire_start *start)
{
    opens_threads = start->method == WIRE_METHOD_THREADS;
    seeks_offload = start->scope == WIRE_SCOPE_OFFLOAD;
    if (newcomers_are_sought()) {
        looked_ns = sys_now_ns();
        latest_id = proc_latest_id();
        id_limit = proc_id_limit();
    }
}

bool newcomers_are_sought(void)
{
    return opens_threads || seeks_offload;
}

static struct newcomer *add(int id)
{
    if (task_set_has(&listed, id)) {
        for (struct newcomer *newcomer = newcomers; newcomer < newcomers + count; newcomer++)
            if (newcomer->id == id)
                return newcomer;
    }
    if (count == NEWCOMER_LIMIT)
        return NULL;
    task_set_put(&listed, id, true);
    newcomers[count] = (struct newcomer){.id = id, .unborn_ns = looked_ns};
    return &newcomers[count++];
}

void newcomers_expect(int tid)
{
    struct newcomer *newcomer = opens_threads && !sampling_has_met(tid) ? add(tid) : NULL;
    if (newcomer)
        newcomer->is_expected = true;
}

static void report_late(int tid, uint64_t unborn_ns, int error)
{
    LINK_SEND(WIRE_LATE, (&(struct wire_late){sys_now_ns() - unborn_ns, tid, error}));
}

static void open_thread(int pid, int tid, uint64_t unborn_ns)
{
    if (!opens_threads || sampling_has_met(tid))
        return;
    report_late(tid, unborn_ns, sampling_add_thread(tid));
    proc_report_name(pid, tid);
}

/* False once there is no more to learn about it. */
static bool examine(struct newcomer *newcomer, uint64_t now, int *changed_pid)
{
    uint64_t age_ms = (now - newcomer->unborn_ns) / NS_PER_MS;
    if (newcomer->asked_ns)
        return true;
    struct proc_family family = proc_family_of(newcomer->id);
    if (!family.pid) {
        if (age_ms >= APPEARANCE_MS && newcomer->is_expected && !sampling_has_met(newcomer->id))
            report_late(newcomer->id, newcomer->unborn_ns, ESRCH);
        return age_ms < APPEARANCE_MS;
    }

    /* Once the ids have wrapped, those of old tasks are passed too. */
    bool is_process = family.pid == newcomer->id;
    if (is_process && opens_threads && !sampling_has_met(family.pid))
        followed_set(family.pid, newcomer->is_expected || followed_has(family.parent_pid));
    if (followed_has(family.pid) && (opens_threads || followed_has(family.parent_pid))) {
        open_thread(family.pid, newcomer->id, newcomer->unborn_ns);
        *changed_pid = opens_threads ? family.pid : 0;
        return false;
    }
    if (!is_process || !seeks_offload || followed_has(family.parent_pid))
        return false;
    struct wire_offloaded question = {family.pid, offload_source_of(family.pid)};
    if (question.source_pid) {
        LINK_SEND(WIRE_OFFLOADED, &question);
        newcomer->asked_ns = now;
    }
    return question.source_pid || age_ms < EXEC_MS;
}

static void list_new_ids(void)
{
    int latest = proc_latest_id();
    if (latest >= id_limit)
        id_limit = proc_id_limit();
    while (latest && latest < id_limit && latest_id != latest) {
        latest_id = latest_id + 1 < id_limit ? latest_id + 1 : 1;
        if (opens_threads)
            sampling_forget(latest_id);
        add(latest_id);
    }
}

void newcomers_look(void)
{
    uint64_t now = sys_now_ns();
    list_new_ids();
    looked_ns = now;

    /* Until it had counters, nothing told of what a thread mapped. */
    int changed_pid = 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        int earlier_pid = changed_pid;
        if (examine(&newcomers[i], now, &changed_pid))
            newcomers[kept++] = newcomers[i];
        else
            task_set_put(&listed, newcomers[i].id, false);
        if (earlier_pid && earlier_pid != changed_pid)
            proc_report_maps(earlier_pid, earlier_pid);
    }
    if (changed_pid)
        proc_report_maps(changed_pid, changed_pid);
    count = kept;
}

bool newcomers_await_verdict(void)
{
    for (const struct newcomer *newcomer = newcomers; newcomer < newcomers + count; newcomer++)
        if (newcomer->asked_ns && looked_ns - newcomer->asked_ns < (uint64_t)VERDICT_MS * NS_PER_MS)
            return true;
    return false;
}

void newcomers_judge(const struct wire_verdict *verdict)
{
    struct newcomer *newcomer = add(verdict->pid);
    if (!newcomer)
        return;
    uint64_t unborn_ns = newcomer->unborn_ns;
    task_set_put(&listed, verdict->pid, false);
    for (count--; newcomer < newcomers + count; newcomer++)
        newcomer[0] = newcomer[1];
    if (!verdict->is_wanted)
        return;

    followed_adopt(verdict->pid);
    int thread_count;
    const int *tids = proc_list_threads(verdict->pid, &thread_count);
    for (int i = 0; i < thread_count; i++)
        open_thread(verdict->pid, tids[i], unborn_ns);
    proc_report_process(verdict->pid);
}
