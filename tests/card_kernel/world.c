#include "tests/card_kernel/world.h"

#include "tests/card_kernel/counting.h"
#include "tests/card_kernel/pmu.h"
#include "tests/card_kernel/tasks.h"

enum { LONGEST_RUN_SECONDS = 1000, CORE_LIMIT = 64 };

uint64_t world_tick_from(uint64_t time_ns)
{
    return (time_ns + CARD_TICK_NS - 1) / CARD_TICK_NS * CARD_TICK_NS;
}

static uint64_t draw_events(struct task *task, unsigned kind, double seconds)
{
    double pace = 1 + card.scenario.jitter * (2 * card_random() - 1);
    double events = task->fractions[kind] + task->plan->rates[kind] * seconds * pace;
    int64_t whole = (int64_t)(events + 1e-6);
    task->fractions[kind] = events - (double)whole;
    return whole;
}

/* Cycles pass for all four threads of a core while any of them is awake. */
static void fill_slice(struct slice *slice, bool core_is_awake)
{
    struct task *task = slice->task;
    slice->mode = task == card.idle ? IN_KERNEL : IN_USER;

    double length_ns = (double)(int64_t)slice->length_ns;
    slice->happened[KIND_CLOCK] = slice->length_ns;
    slice->happened[KIND_CYCLES] =
        core_is_awake ? (int64_t)(length_ns * card.scenario.mhz / 1000) : 0;
    for (unsigned kind = FIRST_RATED_KIND; kind < card.scenario.rated_kind_count; kind++)
        slice->happened[kind] = draw_events(task, kind, length_ns / 1e9);
    if (slice->mode == IN_KERNEL)
        return;
    for (unsigned kind = 0; kind < card.scenario.rated_kind_count; kind++) {
        task->tally.happened[kind] += slice->happened[kind];
        slice->cpu->tally.happened[kind] += slice->happened[kind];
    }
}

static void run_cpus(uint64_t start_ns, bool ends_in_tick)
{
    struct cpu *end = card.cpus + card.cpu_count;
    bool is_awake[CORE_LIMIT] = {0};
    for (struct cpu *cpu = card.cpus; cpu < end; cpu++)
        is_awake[cpu->core] |= cpu->current != NULL;

    struct slice slice = {.start_ns = start_ns, .length_ns = card.now_ns - start_ns};
    for (struct cpu *cpu = card.cpus; cpu < end; cpu++) {
        slice.cpu = cpu;
        slice.task = cpu->current ?: card.idle;
        fill_slice(&slice, is_awake[cpu->core]);
        for (int type = 0; type < CONTEXT_TYPES; type++) {
            cpu->contexts[type].time_ns += slice.length_ns;
            slice.task->contexts[type].time_ns += slice.length_ns;
        }
        counting_run(&slice);
        if (ends_in_tick) {
            counting_tick(&slice);
            pmu_rotate(cpu);
        }
    }
}

void world_step(uint64_t limit_ns)
{
    tasks_catch_up();
    uint64_t start_ns = card.now_ns, tick_ns = world_tick_from(start_ns + 1);
    card.now_ns = MIN(MIN(start_ns + CARD_SLICE_NS, tick_ns), MIN(limit_ns, card.next_change_ns));
    run_cpus(start_ns, card.now_ns == tick_ns);
    tasks_catch_up();
    if (card.now_ns != tick_ns)
        return;
    tasks_tick();
    if (card.scenario.speed > 0)
        g_usleep((gulong)(CARD_TICK_NS / card.scenario.speed / 1000));
    if ((card.now_ns - card.boot_ns) / 1000000000 >= LONGEST_RUN_SECONDS)
        card_fail("the agent is still there after %d s", LONGEST_RUN_SECONDS);
}

void world_run_until(uint64_t time_ns)
{
    while (card.now_ns < time_ns)
        world_step(time_ns);
}
