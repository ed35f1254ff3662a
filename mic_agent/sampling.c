#include "mic_agent/sampling.h"

#include <linux/resource.h>

#include "mic_agent/counters.h"
#include "mic_agent/files.h"
#include "mic_agent/followed.h"
#include "mic_agent/rescan.h"
#include "mic_agent/rings.h"
#include "mic_agent/runtime.h"
#include "mic_agent/sys.h"
#include "mic_agent/task_set.h"

enum {
    OWN_DESCRIPTORS = 16, /* the other spare ones are for mapped files */
    THREADS_TO_ALLOW_FOR = 4096,
    ATTACH_ATTEMPTS = 5,
};

static struct wire_start *settings;
static int wake_fd;
static int turn;
static int main_thread; /* of the command, while it is being sampled */
static struct task_set met;

static uint64_t raise_limit(int resource)
{
    struct rlimit limit = {0};
    SYS(getrlimit, resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    SYS(setrlimit, resource, &limit);
    return limit.rlim_max;
}

/* Shares the descriptors out between counters and mapped files. */
static bool reserve_descriptors(size_t task_count, struct wire_failed *failure)
{
    uint64_t for_counters = task_count * counters_per_task();
    uint64_t needed = for_counters + WIRE_SPARE_DESCRIPTORS;
    uint64_t limit = raise_limit(RLIMIT_NOFILE);
    if (needed > limit) {
        /* Only root may raise the hard limit. */
        if (SYS(setrlimit, RLIMIT_NOFILE, (&(struct rlimit){2 * needed, 2 * needed})) < 0) {
            *failure = (struct wire_failed){
                .step = WIRE_STEP_DESCRIPTORS, .error = EMFILE, .needed = needed, .limit = limit};
            return false;
        }
        limit = 2 * needed;
    }
    if (settings->method == WIRE_METHOD_THREADS) {
        uint64_t for_later = (limit - needed) - (limit - needed) / 32;
        uint64_t enough = THREADS_TO_ALLOW_FOR * counters_per_task();
        for_counters += for_later < enough ? for_later : enough;
    }
    counters_reserve(for_counters);
    files_set_descriptors((long)(limit - for_counters - OWN_DESCRIPTORS));
    return true;
}

/* Threads that have gone are passed over. */
static bool open_threads(const int *tids, int count, struct wire_failed *failure)
{
    if (!reserve_descriptors(count, failure))
        return false;
    bool opened = false;
    for (int i = 0; i < count; i++) {
        task_set_put(&met, tids[i], true);
        if (counters_open(tids[i], failure))
            opened = true;
        else if (failure->error != ESRCH)
            return false;
    }
    return opened;
}

/* A thread born while its parent's counters are being opened may inherit some, all or none of
 * them, so the attempt is made again. */
static bool attach(struct wire_failed *failure)
{
    for (int attempt = 1;; attempt++) {
        int count;
        const int *tids = proc_list_threads(settings->pid, &count);
        *failure = (struct wire_failed){.step = WIRE_STEP_THREADS, .error = -count};
        if (count <= 0 || !open_threads(tids, count, failure))
            return false;
        tids = proc_list_threads(settings->pid, &count);
        if (settings->method != WIRE_METHOD_INHERIT || attempt == ATTACH_ATTEMPTS || count <= 0 ||
            sampling_has_met(tids[count - 1]))
            return true;
        counters_close(COUNTERS_ALL_TASKS);
    }
}

static bool open_counters(int command, struct wire_failed *failure)
{
    if (settings->scope == WIRE_SCOPE_PROCESS) {
        settings->pid = proc_family_of(settings->pid).pid;
        *failure = (struct wire_failed){.step = WIRE_STEP_THREADS, .error = ESRCH};
        if (!settings->pid)
            return false;
        followed_adopt(settings->pid);
    }
    if (settings->method == WIRE_METHOD_CPUS)
        return reserve_descriptors(1, failure) && counters_open(WIRE_NONE, failure);
    if (settings->scope == WIRE_SCOPE_OFFLOAD)
        return reserve_descriptors(0, failure);
    if (settings->scope == WIRE_SCOPE_PROCESS)
        return attach(failure);
    followed_adopt(command);
    return open_threads(&command, 1, failure);
}

static void switch_all(int tid, bool on)
{
    counters_switch(tid, WIRE_NONE, on);
    counters_switch(tid, turn, on);
}

/* Inherited counters cannot be opened again on the threads that have them. */
static bool opens_by_turn(void)
{
    return settings->only_counts && settings->method != WIRE_METHOD_INHERIT;
}

bool sampling_start(struct wire_start *start, int command, int epoll_fd,
                    struct wire_failed *failure)
{
    settings = start;
    wake_fd = epoll_fd;
    if (settings->method == WIRE_METHOD_CPUS && settings->scope != WIRE_SCOPE_CPUS)
        followed_start_filtering();
    if (settings->scope == WIRE_SCOPE_CPUS)
        rescan_include_all();
    if (opens_by_turn())
        counters_open_by_turn();
    raise_limit(RLIMIT_MEMLOCK);
    if (!open_counters(command, failure) ||
        !rings_map(COUNTERS_ALL_TASKS, &settings->ring_pages, wake_fd, failure))
        return false;
    counters_index();
    if (settings->scope == WIRE_SCOPE_COMMAND)
        main_thread = command;
    else
        switch_all(COUNTERS_ALL_TASKS, true);
    return true;
}

/* On the card a new thread copies the state of the main thread's counters, and those go off when
 * it exits. */
void sampling_note_exit(int tid)
{
    if (main_thread && tid == main_thread)
        switch_all(tid, true);
}

int sampling_add_thread(int tid)
{
    struct wire_failed failure;
    uint32_t pages = settings->ring_pages;
    task_set_put(&met, tid, true);
    if (!counters_open(tid, &failure))
        return failure.error;
    if (!rings_map(tid, &pages, wake_fd, &failure)) {
        rings_close(tid);
        counters_close(tid);
        return ENOMEM;
    }
    counters_index();
    switch_all(tid, true);
    return 0;
}

bool sampling_has_met(int tid)
{
    return task_set_has(&met, tid);
}

void sampling_forget(int tid)
{
    if (!counters_has_task(tid))
        task_set_put(&met, tid, false);
}

static void retire(int tid)
{
    counters_report_totals(tid, rings_cpu_of);
    rings_close(tid);
    counters_close(tid);
}

void sampling_drain(void)
{
    rings_drain();
    for (int tid; (tid = rings_ended_thread());)
        retire(tid);
}

void sampling_read(void)
{
    counters_report_totals(COUNTERS_ALL_TASKS, rings_cpu_of);
}

void sampling_pass_turn(void)
{
    if (settings->turns < 2)
        return;
    /* A group that waits for the counters reports mappings too, so none falls between turns. But
     * it waits for a tick, and an idle CPU has none, so turns overlap only where they must. */
    int next = (turn + 1) % (int)settings->turns;
    bool overlaps = !settings->has_tracker && !settings->only_counts;
    if (overlaps)
        counters_switch(COUNTERS_ALL_TASKS, next, true);
    counters_switch(COUNTERS_ALL_TASKS, turn, false);
    if (opens_by_turn()) {
        sampling_read();
        counters_reopen(next);
    }
    if (!overlaps)
        counters_switch(COUNTERS_ALL_TASKS, next, true);
    turn = next;
}

void sampling_stop(void)
{
    main_thread = 0;

    /* On the card, inherited counters outlive the descriptors of their parents. */
    counters_switch(COUNTERS_ALL_TASKS, turn, false);
    counters_switch(COUNTERS_ALL_TASKS, WIRE_NONE, false);
    rings_drain();
    sampling_read();
    rings_close(COUNTERS_ALL_TASKS);
}
