#include "tests/card_kernel/pmu.h"

#include "tests/card_kernel/counting.h"

/* The hardware events that want the counters, and the counter that each would get. */
struct lineup {
    struct event *events[COUNTERS];
    int counters[COUNTERS];
    unsigned count;
    bool is_overfull;
};

static void line_up(struct lineup *lineup, struct event *event)
{
    if (!event->is_hardware)
        return;
    if (lineup->count == COUNTERS)
        lineup->is_overfull = true;
    else
        lineup->events[lineup->count++] = event;
}

/* x86_schedule_events: all keep the counters that they had if they can. Otherwise an event that is
 * bound to counter 0 gets it, and the others take the lowest free one in their order. */
static bool assign(struct lineup *lineup)
{
    struct event **events = lineup->events;
    bool is_pair = lineup->count == COUNTERS;
    if (lineup->is_overfull ||
        (is_pair && events[0]->needs_counter_0 && events[1]->needs_counter_0))
        return false;
    bool keeps = !is_pair || events[0]->counter != events[1]->counter;
    for (unsigned i = 0; i < lineup->count; i++)
        keeps = keeps && events[i]->counter >= 0;
    bool swaps = is_pair && events[1]->needs_counter_0;
    for (unsigned i = 0; i < lineup->count; i++)
        lineup->counters[i] = keeps ? events[i]->counter : (int)(i ^ swaps);
    return true;
}

/* Siblings that were opened disabled are overlooked. */
bool pmu_has_room(struct event *leader, struct event *added)
{
    struct lineup lineup = {0};
    FOR_MEMBERS (member, leader)
        if (member == leader || event_is_on(member))
            line_up(&lineup, member);
    line_up(&lineup, added);
    return assign(&lineup);
}

static bool take_counters(struct event *leader, struct cpu *cpu)
{
    struct lineup lineup = {0};
    bool is_exclusive = leader->attr->exclusive;
    for (unsigned i = 0; i < cpu->active_count; i++) {
        line_up(&lineup, cpu->active[i]);
        is_exclusive |= cpu->active[i]->is_hardware && cpu->active[i]->attr->exclusive;
    }
    unsigned others = lineup.count;
    FOR_MEMBERS (member, leader)
        if (event_is_on(member))
            line_up(&lineup, member);
    if (lineup.count == others && !lineup.is_overfull)
        return true;
    if ((others && is_exclusive) || !assign(&lineup))
        return false;
    for (unsigned i = 0; i < lineup.count; i++)
        lineup.events[i]->counter = lineup.counters[i];
    return true;
}

/* A pinned group that does not fit is in error from then on. */
static bool place(struct event *leader, struct cpu *cpu)
{
    if (!take_counters(leader, cpu)) {
        if (leader->attr->pinned)
            events_set_state(leader, STATE_ERROR);
        else
            cpu->is_contended = true;
        return false;
    }
    FOR_MEMBERS (member, leader) {
        if (!event_is_on(member))
            continue;
        if (cpu->active_count == ACTIVE_LIMIT)
            card_fail("more than %d events at once on a CPU", ACTIVE_LIMIT);
        cpu->active[cpu->active_count++] = member;
        member->state = STATE_ACTIVE;
        counting_start(member, cpu);
    }
    return true;
}

static struct cpu *cpu_running(const struct context *context)
{
    if (!context->task)
        return context->cpu;
    return context->task->cpu->current == context->task ? context->task->cpu : NULL;
}

void pmu_withdraw(struct event *leader)
{
    if (leader->state != STATE_ACTIVE)
        return;
    struct cpu *cpu = cpu_running(leader->context);
    unsigned kept = 0;
    for (unsigned i = 0; i < cpu->active_count; i++) {
        struct event *event = cpu->active[i];
        if (event->leader == leader) {
            counting_collect(event);
            event->state = STATE_INACTIVE;
        } else {
            cpu->active[kept++] = event;
        }
    }
    cpu->active_count = kept;
}

void pmu_offer(struct event *leader)
{
    struct cpu *cpu = cpu_running(leader->context);
    pmu_withdraw(leader);
    if (cpu && event_is_on(leader) && event_suits(leader, cpu))
        place(leader, cpu);
}

static bool is_software_group(struct event *leader)
{
    FOR_MEMBERS (member, leader)
        if (member->is_hardware)
            return false;
    return true;
}

/* No hardware group is tried after the first flexible one that does not fit. */
static void place_list(struct context *contexts, int list, struct cpu *cpu)
{
    for (int type = 0; type < CONTEXT_TYPES; type++) {
        bool is_full = false;
        struct event *leader;
        TAILQ_FOREACH (leader, &contexts[type].groups[list], in_list)
            if (event_suits(leader, cpu) && leader->state == STATE_INACTIVE &&
                (!is_full || is_software_group(leader)) && !place(leader, cpu))
                is_full = list == FLEXIBLE;
    }
}

static void withdraw_where(struct cpu *cpu, bool (*matches)(const struct event *leader))
{
    for (unsigned i = 0; i < cpu->active_count;) {
        if (matches(cpu->active[i]->leader))
            pmu_withdraw(cpu->active[i]->leader);
        else
            i++;
    }
}

static bool is_a_tasks(const struct event *leader)
{
    return leader->context->task != NULL;
}

static bool is_flexible(const struct event *leader)
{
    return !leader->attr->pinned;
}

/* The order of precedence: the CPU's pinned groups, the task's, then the flexible ones likewise. */
static void reschedule(struct cpu *cpu)
{
    withdraw_where(cpu, is_flexible);
    cpu->is_contended = false;
    if (cpu->current)
        place_list(cpu->current->contexts, PINNED, cpu);
    place_list(cpu->contexts, FLEXIBLE, cpu);
    if (cpu->current)
        place_list(cpu->current->contexts, FLEXIBLE, cpu);
}

void pmu_switch(struct cpu *cpu, struct task *next)
{
    if (cpu->current == next)
        return;
    withdraw_where(cpu, is_a_tasks);
    cpu->current = next;
    if (next)
        reschedule(cpu);
}

static void rotate_list(struct context *context)
{
    struct event_list *groups = &context->groups[FLEXIBLE];
    struct event *first = TAILQ_FIRST(groups);
    if (first) {
        TAILQ_REMOVE(groups, first, in_list);
        TAILQ_INSERT_TAIL(groups, first, in_list);
    }
}

/* A list moves by one entry, though a task's may hold the groups of every CPU. An idle CPU has no
 * tick. */
void pmu_rotate(struct cpu *cpu)
{
    if (!cpu->current)
        return;
    for (int type = 0; type < CONTEXT_TYPES; type++) {
        struct context *own = &cpu->contexts[type], *tasks = &cpu->current->contexts[type];
        unsigned active = 0;
        for (unsigned i = 0; i < cpu->active_count; i++)
            active += cpu->active[i]->context == own || cpu->active[i]->context == tasks;
        if (active != own->event_count + tasks->event_count) {
            rotate_list(own);
            rotate_list(tasks);
        }
    }
    if (cpu->is_contended)
        reschedule(cpu);
}

void pmu_interrupt(const struct context *context)
{
    if (cpu_running(context)) {
        card.figures.ipis++;
        card.owed_ns += (uint64_t)(card.scenario.ipi_us * 1000);
    }
}
