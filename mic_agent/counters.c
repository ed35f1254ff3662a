#include "mic_agent/counters.h"

#include <linux/perf_event.h>
#include <linux/time.h>

#include "mic_agent/link.h"
#include "mic_agent/runtime.h"
#include "mic_agent/sys.h"

struct planned {
    struct wire_counter plan;
    int32_t *cpus;
    size_t cpu_count;
    size_t first; /* in `counters`, for the task being opened */
};

struct id_slot {
    uint64_t id;
    int event;
};

static struct planned plans[WIRE_COUNTER_LIMIT];
static size_t plan_count;

static struct counter *counters;
static size_t counter_count, counter_limit;
static int first_task;
static int open_turn = WIRE_NONE; /* or the only one whose counters are open */

static struct id_slot *id_slots;
static uint64_t id_mask;

static long open_event(const uint8_t *attr, int tid, int cpu, int leader_fd)
{
    /* The kernel writes to the attr when it refuses the size. */
    struct perf_event_attr copy = {0};
    memcpy(&copy, attr, WIRE_ATTR_SIZE);
    if (copy.use_clockid) { /* the field that names the clock lies beyond what the host sends */
        copy.size = PERF_ATTR_SIZE_VER3;
        copy.clockid = CLOCK_MONOTONIC;
    }
    return SYS(perf_event_open, &copy, tid, cpu, leader_fd);
}

static long open_briefly(const uint8_t *attr, int tid, int cpu)
{
    long fd = open_event(attr, tid, cpu, -1);
    return fd < 0 ? fd : SYS(close, fd);
}

int counters_probe(const struct wire_probe *probe)
{
    return -open_briefly(probe->attr, probe->task, probe->cpu);
}

void counters_plan(const struct wire_counter *plan, const int32_t *cpus, size_t cpu_count)
{
    if (plan_count == WIRE_COUNTER_LIMIT)
        return;
    struct planned *planned = &plans[plan_count++];
    planned->plan = *plan;
    planned->cpu_count = cpu_count;
    planned->cpus = memcpy(sys_allocate(cpu_count * sizeof *cpus), cpus, cpu_count * sizeof *cpus);
}

void counters_open_by_turn(void)
{
    open_turn = 0;
}

static bool is_open_in(const struct wire_counter *plan, int turn)
{
    return open_turn == WIRE_NONE || plan->turn == WIRE_NONE || plan->turn == turn;
}

size_t counters_per_task(void)
{
    size_t most = 0;
    for (size_t with = 0; with < plan_count; with++) {
        size_t count = 0;
        for (size_t i = 0; i < plan_count; i++)
            count += is_open_in(&plans[i].plan, plans[with].plan.turn) ? plans[i].cpu_count : 0;
        most = count > most ? count : most;
    }
    return most;
}

static struct id_slot *slot_of(uint64_t id)
{
    uint64_t index = id & id_mask;
    while (id_slots[index].id && id_slots[index].id != id)
        index = (index + 1) & id_mask;
    return &id_slots[index];
}

int counters_event_of(uint64_t id)
{
    return id_slots ? slot_of(id)->event : (int)id; /* the model has no counters */
}

static struct counter_reading read_counter(const struct counter *counter)
{
    struct counter_reading reading = counter->reported;
    SYS(read, counter->fd, &reading, sizeof reading);

    /* The card counts an exiting thread twice for a moment, so the sum may seem to fall. */
    bool has_fallen = reading.value < counter->reported.value ||
                      reading.running_ns < counter->reported.running_ns ||
                      reading.enabled_ns < counter->reported.enabled_ns;
    return has_fallen ? counter->reported : reading;
}

static bool is_guard(const struct wire_counter *plan)
{
    return plan->role == WIRE_ROLE_GUARD || plan->role == WIRE_ROLE_UNCLONE;
}

void counters_reserve(size_t limit)
{
    counter_limit = limit;
    counters = sys_allocate(limit * sizeof *counters);
    id_slots = sys_allocate((4 * limit + 2) * sizeof *id_slots);
}

void counters_index(void)
{
    for (id_mask = 1; id_mask < 2 * counter_count;)
        id_mask = id_mask * 2 + 1;
    memset(id_slots, 0, (id_mask + 1) * sizeof *id_slots);
    for (const struct counter *counter = counters; counter < counters + counter_count; counter++)
        if (counter->id)
            *slot_of(counter->id) = (struct id_slot){counter->id, counter->plan->event};
}

static long open_counter(const struct planned *planned, size_t cpu_index, int tid)
{
    const struct wire_counter *plan = &planned->plan;
    int cpu = planned->cpus[cpu_index];
    int leader_fd = plan->leader < 0 ? -1 : counters[plans[plan->leader].first + cpu_index].fd;
    bool is_family = plan->role == WIRE_ROLE_FAMILY;
    if (is_family && tid != first_task)
        return 0;
    long fd = counter_count < counter_limit ? open_event(plan->attr, tid, cpu, leader_fd) : -EMFILE;
    if (fd < 0)
        return fd;
    struct counter *counter = &counters[counter_count++];
    *counter = (struct counter){
        .plan = plan, .fd = (int)fd, .task = is_family ? WIRE_NONE : tid, .cpu = cpu};
    if (plan->role == WIRE_ROLE_SAMPLE)
        counter->id = read_counter(counter).id; /* the card has no ioctl for it */
    return 0;
}

static bool open_plans(int tid, bool only_turn, struct wire_failed *failure)
{
    for (struct planned *planned = plans; planned < plans + plan_count; planned++) {
        if (!is_open_in(&planned->plan, open_turn) ||
            (only_turn && planned->plan.turn == WIRE_NONE))
            continue;
        planned->first = counter_count;
        for (size_t i = 0; i < planned->cpu_count; i++) {
            long error = open_counter(planned, i, tid);
            if (error) {
                *failure = (struct wire_failed){.step = WIRE_STEP_OPEN,
                                                .error = -error,
                                                .event = planned->plan.event,
                                                .cpu = planned->cpus[i]};
                return false;
            }
        }
    }
    return true;
}

bool counters_open(int tid, struct wire_failed *failure)
{
    if (!counter_count)
        first_task = tid;
    bool is_open = open_plans(tid, false, failure);
    if (!is_open)
        counters_close(tid);
    return is_open;
}

static bool is_of(const struct counter *counter, int tid)
{
    return tid == COUNTERS_ALL_TASKS || counter->task == tid;
}

bool counters_has_task(int tid)
{
    for (const struct counter *counter = counters; counter < counters + counter_count; counter++)
        if (counter->task == tid)
            return true;
    return false;
}

static void close_counters(int tid, bool only_turn)
{
    size_t kept = 0;
    for (const struct counter *counter = counters; counter < counters + counter_count; counter++) {
        if (is_of(counter, tid) && !(only_turn && counter->plan->turn == WIRE_NONE))
            SYS(close, counter->fd);
        else
            counters[kept++] = *counter;
    }
    counter_count = kept;
}

void counters_close(int tid)
{
    close_counters(tid, false);
}

void counters_reopen(int next_turn)
{
    close_counters(COUNTERS_ALL_TASKS, true);
    open_turn = next_turn;

    /* What is left always runs, and lies task by task. One that fails has ended, or sits out. */
    struct wire_failed failure;
    for (size_t i = 0, kept = counter_count; i < kept; i++)
        if (counters[i].plan->role != WIRE_ROLE_FAMILY &&
            (!i || counters[i].task != counters[i - 1].task))
            open_plans(counters[i].task, true, &failure);
}

const struct counter *counters_all(size_t *count)
{
    *count = counter_count;
    return counters;
}

uint64_t counters_sample_type(void)
{
    struct perf_event_attr attr = {0};
    for (size_t i = 0; i < plan_count && !attr.sample_type; i++)
        if (plans[i].plan.role == WIRE_ROLE_SAMPLE)
            memcpy(&attr, plans[i].plan.attr, WIRE_ATTR_SIZE);
    return attr.sample_type;
}

void counters_switch(int tid, int turn, bool on)
{
    /* Only leaders: the card's kernel never passes this on, so siblings are opened enabled. */
    for (size_t i = 0; i < counter_count; i++) {
        const struct wire_counter *plan = counters[i].plan;
        if (plan->turn == turn && plan->leader == WIRE_NONE && !is_guard(plan) &&
            is_of(&counters[i], tid))
            SYS(ioctl, counters[i].fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE);
    }
}

void counters_unclone(int tid, int parent_tid)
{
    if (parent_tid == first_task)
        return; /* it holds the guard itself */
    for (size_t i = 0; i < plan_count; i++)
        if (plans[i].plan.role == WIRE_ROLE_UNCLONE && plans[i].cpu_count)
            open_briefly(plans[i].plan.attr, tid, plans[i].cpus[0]);
}

void counters_report_totals(int tid, int (*cpu_of_task)(int tid))
{
    for (struct counter *counter = counters; counter < counters + counter_count; counter++) {
        if (is_guard(counter->plan) || !is_of(counter, tid))
            continue;
        struct counter_reading last = counter->reported, now = read_counter(counter);
        struct wire_total total = {now.value - last.value,
                                   now.enabled_ns - last.enabled_ns,
                                   now.running_ns - last.running_ns,
                                   counter->plan->event,
                                   counter->cpu == WIRE_NONE ? cpu_of_task(counter->task)
                                                             : counter->cpu,
                                   counter->task};
        counter->reported = now;
        LINK_SEND(WIRE_TOTAL, &total);
    }
}
