#include "host/record/plan.h"

#include "events_knc/schedule.h"
#include "host/record/method.h"
#include "host/record/start.h"

struct planner {
    struct target *target;
    const struct request *request;
    const struct choice *choice;
    struct run *run;
    enum wire_method method;
    bool pins;
    struct placement placements[WIRE_EVENT_LIMIT];
    uint64_t sample_type;
    bool has_build_ids;
    int counter_count;
    int counter_of[WIRE_EVENT_LIMIT][CORE_TYPE_LIMIT];
};

/* Linux 2.6.38 has no dummy event. This one never fires on x86. */
static const struct perf_event_attr idle_event = {.type = PERF_TYPE_SOFTWARE,
                                                  .size = WIRE_ATTR_SIZE,
                                                  .config = PERF_COUNT_SW_EMULATION_FAULTS,
                                                  .disabled = true,
                                                  .exclude_kernel = true};

/* The online CPUs that are in both sets; or any CPU, for a thread's own counters. */
static GArray *cpus_in(const struct planner *planner, const struct id_set *one,
                       const struct id_set *other)
{
    GArray *online = planner->run->topology->cpus;
    GArray *numbers = g_array_new(false, false, sizeof(uint32_t));
    if (planner->method == WIRE_METHOD_THREADS)
        return g_array_append_vals(numbers, &(int32_t){WIRE_NONE}, 1);
    for (guint i = 0; i < online->len; i++) {
        uint32_t number = g_array_index(online, struct cpu, i).number;
        if (id_set_has(one, number) && id_set_has(other, number))
            g_array_append_val(numbers, number);
    }
    return numbers;
}

static int send_counter(struct planner *planner, struct wire_counter counter,
                        const struct perf_event_attr *attr, const uint32_t *cpus, size_t cpu_count)
{
    memcpy(counter.attr, attr, sizeof counter.attr);
    session_send(planner->target->session, WIRE_COUNTER, &counter, sizeof counter, cpus,
                 cpu_count * sizeof *cpus);
    return planner->counter_count++;
}

static void complete_attr(const struct planner *planner, struct perf_event_attr *attr,
                          enum wire_role role, bool tracks)
{
    attr->read_format =
        PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID;
    attr->inherit = planner->method == WIRE_METHOD_INHERIT;
    attr->use_clockid = planner->request->reads_indices; /* to place the bursts among samples */
    if (role == WIRE_ROLE_SAMPLE) {
        attr->sample_type = planner->sample_type;
        attr->sample_id_all = true;
    }
    attr->mmap = attr->comm = attr->task = tracks;
    attr->mmap2 = attr->build_id = tracks && planner->has_build_ids;
}

static void send_event(struct planner *planner, unsigned index, bool tracks)
{
    const struct placement *placement = &planner->placements[index];
    bool leads = placement->leader == (int)index;
    for (unsigned type = 0; type < planner->choice->core_type_count; type++) {
        struct perf_event_attr attr = planner->choice->attrs[index][type];
        if (!attr.size)
            continue;
        struct wire_counter counter = {
            .role = planner->run->events[index].sampled ? WIRE_ROLE_SAMPLE : WIRE_ROLE_COUNT,
            .event = (int32_t)index,
            .leader = leads ? WIRE_NONE : planner->counter_of[placement->leader][type],
            .turn = placement->turn};
        complete_attr(planner, &attr, counter.role, tracks);
        attr.disabled = leads; /* the card's kernel would never enable a sibling */
        attr.exclusive = placement->exclusive;
        attr.pinned = planner->pins && leads && placement->turn == 0;
        attr.enable_on_exec =
            leads && placement->turn <= 0 && planner->request->scope == WIRE_SCOPE_COMMAND;
        g_autoptr(GArray) cpus =
            cpus_in(planner, planner->target->core_type_cpus[type], planner->request->cpus);
        planner->counter_of[index][type] =
            send_counter(planner, counter, &attr, (uint32_t *)cpus->data, cpus->len);
    }
}

static struct wire_counter own_counter(enum wire_role role)
{
    return (struct wire_counter){
        .role = role, .event = WIRE_NONE, .leader = WIRE_NONE, .turn = WIRE_NONE};
}

static void send_tracker(struct planner *planner)
{
    struct perf_event_attr attr = idle_event;
    complete_attr(planner, &attr, WIRE_ROLE_SAMPLE, true);
    attr.enable_on_exec = planner->request->scope == WIRE_SCOPE_COMMAND;
    g_autoptr(GArray) cpus = cpus_in(planner, NULL, NULL);
    send_counter(planner, own_counter(WIRE_ROLE_SAMPLE), &attr, (uint32_t *)cpus->data, cpus->len);
}

/* Says how long the turns could have run. One descriptor does for all of a task's CPUs, which
 * leaves an ordinary user's 1,024 room for four events on a card. */
static void send_timekeeper(struct planner *planner)
{
    struct perf_event_attr attr = idle_event;
    complete_attr(planner, &attr, WIRE_ROLE_COUNT, false);
    attr.enable_on_exec = planner->request->scope == WIRE_SCOPE_COMMAND;
    g_autoptr(GArray) cpus = cpus_in(planner, NULL, NULL);
    if (planner->method == WIRE_METHOD_INHERIT)
        g_array_append_vals(g_array_set_size(cpus, 0), &(int32_t){WIRE_NONE}, 1);
    send_counter(planner, own_counter(WIRE_ROLE_COUNT), &attr, (uint32_t *)cpus->data, cpus->len);
}

/* When threads with identical inherited events take turns on a CPU, the kernel swaps their counters
 * instead of switching them, and the part-used periods go to the wrong thread. */
static void send_guards(struct planner *planner)
{
    const uint32_t *cpu = &g_array_index(planner->run->topology->cpus, struct cpu, 0).number;

    /* From Linux 6.12 an event like this stops it for all descendants. Older kernels refuse it. */
    struct perf_event_attr guard = idle_event;
    guard.inherit = true;
    guard.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID;
    guard.read_format = PERF_FORMAT_GROUP;
    if (target_probe(planner->target, &guard, 0, (int)*cpu) == 0) {
        send_counter(planner, own_counter(WIRE_ROLE_GUARD), &guard, cpu, 1);
        return;
    }

    /* There, an event that is not inherited stops it for a task's children. Hardware and software
     * events have contexts of their own, so each needs one. */
    bool has_guard[2] = {false, false};
    for (unsigned index = 0; index < planner->run->event_count; index++) {
        const struct perf_event_attr *attr = &planner->choice->attrs[index][0];
        bool is_software = attr->type == PERF_TYPE_SOFTWARE;
        g_autoptr(GArray) cpus = cpus_in(planner, planner->target->core_type_cpus[0], NULL);
        if (attr->size && cpus->len && !has_guard[is_software])
            send_counter(planner, own_counter(WIRE_ROLE_UNCLONE), attr, (uint32_t *)cpus->data, 1);
        has_guard[is_software] |= attr->size != 0;
    }
}

static bool runs_everywhere(const struct planner *planner)
{
    for (unsigned index = 0; index < planner->run->event_count; index++)
        for (unsigned type = 0; type < planner->choice->core_type_count; type++)
            if (!planner->choice->attrs[index][type].size)
                return false;
    return !planner->request->cpus;
}

static uint64_t sample_type_of(const struct run *run)
{
    uint64_t sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    for (unsigned index = 0; index < run->event_count; index++) {
        if (run->events[index].sampled && index > 0)
            sample_type |= PERF_SAMPLE_ID;
        if (run->events[index].sampled && !run->events[index].period)
            sample_type |= PERF_SAMPLE_PERIOD;
    }
    return sample_type;
}

/* Turns overlap, so one of their leaders is always on. */
static bool reports_mappings(const struct planner *planner, const struct plan *plan, unsigned index)
{
    const struct placement *placement = &planner->placements[index];
    if (plan->has_tracker)
        return false;
    return plan->turns > 1 ? placement->turn >= 0 && placement->leader == (int)index : index == 0;
}

static void send_counters(struct planner *planner, struct plan *plan)
{
    struct perf_event_attr with_build_ids = idle_event;
    with_build_ids.mmap2 = with_build_ids.build_id = true;
    planner->has_build_ids = target_probe(planner->target, &with_build_ids, 0, WIRE_NONE) == 0;
    planner->sample_type = sample_type_of(planner->run);
    if (planner->method == WIRE_METHOD_THREADS)
        planner->sample_type |= PERF_SAMPLE_CPU;

    plan->turns = events_schedule(planner->choice->events, planner->placements);

    /* At each tick, a card's kernel takes a thread's groups off the counters and puts them back,
     * unless they are pinned or all running. A pinned group that meets another is off for good. */
    planner->pins = plan->turns == 1 && planner->method == WIRE_METHOD_INHERIT &&
                    processor_is_knc(&planner->target->processor);
    plan->has_tracker = planner->run->omits_cpus = !runs_everywhere(planner);
    if (plan->has_tracker)
        send_tracker(planner);
    else if (plan->turns > 1)
        send_timekeeper(planner);
    for (int leaders = true; leaders >= 0; leaders--)
        for (unsigned index = 0; index < planner->run->event_count; index++)
            if ((planner->placements[index].leader == (int)index) == leaders)
                send_event(planner, index, reports_mappings(planner, plan, index));
    if (planner->method == WIRE_METHOD_INHERIT)
        send_guards(planner);
}

/* A card's boot core, which holds CPU 0, is the one that offloaded programs leave alone. */
static int32_t choose_home(const struct target *target, const struct topology *topology,
                           struct wire_start *start)
{
    const struct cpu *boot = topology_cpu(topology, 0);
    if (!boot || !processor_is_knc(&target->processor))
        return WIRE_NONE;
    for (guint i = 0; i < topology->cpus->len && start->home_count < WIRE_HOME_CPUS; i++) {
        const struct cpu *cpu = &g_array_index(topology->cpus, struct cpu, i);
        if (cpu->core == boot->core)
            start->home_cpus[start->home_count++] = cpu->number;
    }
    return (int32_t)boot->core;
}

bool plan_start(struct plan *plan, struct target *target, const struct request *request,
                const struct choice *choice, struct run *run, GError **error)
{
    plan->reads_indices = request->reads_indices;
    plan->method = method_choose(target, request, run);
    struct planner planner = {target, request, choice, run, plan->method};
    send_counters(&planner, plan);
    plan->ring_pages =
        request->ring_pages
            ?: method_ring_pages(target, request, run, plan->method, plan->has_tracker);

    struct wire_start start = {request->scope,   plan->method, request->pid,
                               plan->ring_pages, plan->turns,  .has_tracker = plan->has_tracker};
    int32_t home_core = choose_home(target, run->topology, &start);
    struct wire_started started;
    if (!start_agent(target, request, choice->events, &start, &started, error))
        return false;
    plan->sharers = plan->method == WIRE_METHOD_INHERIT   ? run->topology->cpus->len
                    : plan->method == WIRE_METHOD_THREADS ? choice->core_type_count
                                                          : 1;
    run->agent_core = started.is_at_home ? home_core : WIRE_NONE;
    run->counts_others = plan->method == WIRE_METHOD_CPUS && request->scope != WIRE_SCOPE_CPUS;

    if (started.ring_pages <
        (request->ring_pages ?: MIN(plan->ring_pages, UNPRIVILEGED_RING_PAGES)))
        run_notice(run,
                   "The sample rings shrank from %u to %u pages, to fit the locked-memory limit "
                   "(ulimit -l, perf_event_mlock_kb).",
                   plan->ring_pages, started.ring_pages);
    plan->ring_pages = started.ring_pages;
    if (plan->turns > 1)
        run_notice(run, "The events do not fit the two counters together, so they took %u turns.",
                   plan->turns);
    return true;
}
