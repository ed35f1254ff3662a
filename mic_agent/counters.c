#include "mic_agent/counters.h"

#include <linux/perf_event.h>

#include "mic_agent/link.h"
#include "mic_agent/runtime.h"
#include "mic_agent/sys.h"

struct planned {
    struct wire_counter plan;
    uint32_t *cpus;
    size_t cpu_count;
    size_t first; /* in `counters`, for the task being opened */
};

/* The host sets read_format to match. */
struct reading {
    uint64_t value, enabled_ns, running_ns, id;
};

struct id_slot {
    uint64_t id;
    int event;
};

static struct planned plans[WIRE_COUNTER_LIMIT];
static size_t plan_count;

static struct counter *counters;
static size_t counter_count;
static int first_task;

static struct id_slot *id_slots;
static uint64_t id_mask;

static long open_event(const uint8_t *attr, int tid, int cpu, int leader_fd)
{
    /* The kernel writes to the attr when it refuses the size. */
    struct perf_event_attr copy = {0};
    memcpy(&copy, attr, WIRE_ATTR_SIZE);
    return SYS(perf_event_open, &copy, tid, cpu, leader_fd);
}

static long open_briefly(const uint8_t *attr, int tid, int cpu)
{
    long fd = open_event(attr, tid, cpu, -1);
    return fd < 0 ? fd : SYS(close, fd);
}

int counters_probe(const struct wire_probe *probe)
{
    return -open_briefly(probe->attr, 0, probe->cpu);
}

void counters_plan(const struct wire_counter *plan, const uint32_t *cpus, size_t cpu_count)
{
    if (plan_count == WIRE_COUNTER_LIMIT)
        return;
    struct planned *planned = &plans[plan_count++];
    planned->plan = *plan;
    planned->cpu_count = cpu_count;
    planned->cpus = memcpy(sys_allocate(cpu_count * sizeof *cpus), cpus, cpu_count * sizeof *cpus);
}

size_t counters_per_task(void)
{
    size_t count = 0;
    for (size_t i = 0; i < plan_count; i++)
        count += plans[i].cpu_count;
    return count;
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
    return slot_of(id)->event;
}

static struct reading read_counter(const struct counter *counter)
{
    struct reading reading = {0};
    SYS(read, counter->fd, &reading, sizeof reading);
    return reading;
}

static void close_from(size_t first)
{
    while (counter_count > first)
        SYS(close, counters[--counter_count].fd);
}

static bool open_task(int tid, struct wire_failed *failure)
{
    for (struct planned *planned = plans; planned < plans + plan_count; planned++) {
        const struct wire_counter *plan = &planned->plan;
        planned->first = counter_count;
        for (size_t i = 0; i < planned->cpu_count; i++) {
            int cpu = (int)planned->cpus[i];
            int leader_fd = plan->leader < 0 ? -1 : counters[plans[plan->leader].first + i].fd;
            long fd = open_event(plan->attr, tid, cpu, leader_fd);
            if (fd < 0) {
                *failure = (struct wire_failed){
                    .step = WIRE_STEP_OPEN, .error = -fd, .event = plan->event, .cpu = cpu};
                return false;
            }
            counters[counter_count++] = (struct counter){plan, (int)fd, cpu};
        }
    }
    return true;
}

bool counters_open(const int *tids, size_t tid_count, struct wire_failed *failure)
{
    size_t limit = tid_count * counters_per_task();
    counters = sys_allocate(limit * sizeof *counters);
    first_task = tids[0];
    for (size_t i = 0; i < tid_count; i++) {
        size_t first = counter_count;
        if (open_task(tids[i], failure))
            continue;
        close_from(first);
        if (failure->error != ESRCH)
            return false;
    }

    for (id_mask = 1; id_mask < 2 * limit;)
        id_mask = id_mask * 2 + 1;
    id_slots = sys_allocate((id_mask + 1) * sizeof *id_slots);
    for (size_t i = 0; i < counter_count; i++) {
        if (counters[i].plan->role == WIRE_ROLE_SAMPLE) {
            uint64_t id = read_counter(&counters[i]).id; /* the card has no ioctl for it */
            *slot_of(id) = (struct id_slot){id, counters[i].plan->event};
        }
    }
    return counter_count > 0;
}

void counters_close(void)
{
    close_from(0);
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

static bool is_guard(const struct wire_counter *plan)
{
    return plan->role == WIRE_ROLE_GUARD || plan->role == WIRE_ROLE_UNCLONE;
}

void counters_switch(int turn, bool on)
{
    /* Only leaders: the card's kernel never passes this on, so siblings are opened enabled. */
    for (size_t i = 0; i < counter_count; i++) {
        const struct wire_counter *plan = counters[i].plan;
        if (plan->turn == turn && plan->leader == WIRE_NONE && !is_guard(plan))
            SYS(ioctl, counters[i].fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE);
    }
}

void counters_unclone(int tid, int parent_tid)
{
    if (parent_tid == first_task)
        return; /* it holds the guard itself */
    for (size_t i = 0; i < plan_count; i++)
        if (plans[i].plan.role == WIRE_ROLE_UNCLONE)
            open_briefly(plans[i].plan.attr, tid, (int)plans[i].cpus[0]);
}

void counters_report_totals(void)
{
    for (const struct counter *counter = counters; counter < counters + counter_count; counter++) {
        if (is_guard(counter->plan))
            continue;
        struct reading reading = read_counter(counter);
        struct wire_total total = {reading.value, reading.enabled_ns, reading.running_ns,
                                   counter->plan->event, counter->cpu};
        LINK_SEND(WIRE_TOTAL, &total);
    }
}
