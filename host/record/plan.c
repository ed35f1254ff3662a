#include "host/record/plan.h"

#include "host/record/method.h"
#include "host/record/orders.h"
#include "host/record/start.h"

struct planner {
    struct target *target;
    const struct request *request;
    const struct choice *choice;
    struct run *run;
    enum wire_method method;
    struct orders orders;
    struct placement placements[WIRE_EVENT_LIMIT];
    uint64_t sample_type;
    bool has_build_ids;
    int counter_of[WIRE_EVENT_LIMIT][CORE_TYPE_LIMIT];
};

static void complete_attr(const struct planner *planner, struct perf_event_attr *attr,
                          enum wire_role role, bool tracks)
{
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
    struct wire_counter counter = {.role = planner->run->events[index].sampled ? WIRE_ROLE_SAMPLE
                                                                               : WIRE_ROLE_COUNT,
                                   .event = (int32_t)index,
                                   .turn = placement->turn};
    struct perf_event_attr attrs[CORE_TYPE_LIMIT];
    for (unsigned type = 0; type < CORE_TYPE_LIMIT; type++) {
        attrs[type] = planner->choice->attrs[index][type];
        complete_attr(planner, &attrs[type], counter.role, tracks);
    }
    orders_send_event(&planner->orders, counter, attrs, placement->exclusive,
                      placement->leader == (int)index ? NULL
                                                      : planner->counter_of[placement->leader],
                      planner->counter_of[index]);
}

static void send_idle_event(struct planner *planner, enum wire_role role)
{
    struct perf_event_attr attr = orders_idle_event;
    complete_attr(planner, &attr, role, role == WIRE_ROLE_SAMPLE);
    orders_complete_attr(&planner->orders, &attr);
    orders_send(&planner->orders, orders_own_counter(role), &attr, NULL, NULL);
}

/* Says how long the turns could have run. One descriptor does for all of a task's CPUs, which
 * leaves an ordinary user's 1,024 room for four events on a card. */
static void send_timekeeper(struct planner *planner)
{
    planner->orders.is_per_cpu = planner->method == WIRE_METHOD_CPUS;
    send_idle_event(planner, WIRE_ROLE_COUNT);
    planner->orders.is_per_cpu = planner->method != WIRE_METHOD_THREADS;
}

/* When threads with identical inherited events take turns on a CPU, the kernel swaps their counters
 * instead of switching them, and the part-used periods go to the wrong thread. */
static void send_guards(struct planner *planner)
{
    const uint32_t *cpu = &g_array_index(planner->run->topology->cpus, struct cpu, 0).number;

    /* From Linux 6.12 an event like this stops it for all descendants. Older kernels refuse it. */
    struct perf_event_attr guard = orders_idle_event;
    guard.inherit = true;
    guard.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID;
    guard.read_format = PERF_FORMAT_GROUP;
    if (target_probe(planner->target, &guard, 0, (int)*cpu) == 0) {
        orders_send(&planner->orders, orders_own_counter(WIRE_ROLE_GUARD), &guard, NULL, NULL);
        return;
    }

    /* There, an event that is not inherited stops it for a task's children. Hardware and software
     * events have contexts of their own, so each needs one. */
    bool has_guard[2] = {false, false};
    for (unsigned index = 0; index < planner->run->event_count; index++) {
        const struct perf_event_attr *attr = &planner->choice->attrs[index][0];
        bool is_software = attr->type == PERF_TYPE_SOFTWARE;
        if (attr->size && !has_guard[is_software])
            orders_send(&planner->orders, orders_own_counter(WIRE_ROLE_UNCLONE), attr,
                        planner->target->core_type_cpus[0], NULL);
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
    struct perf_event_attr with_build_ids = orders_idle_event;
    with_build_ids.mmap2 = with_build_ids.build_id = true;
    planner->has_build_ids = target_probe(planner->target, &with_build_ids, 0, WIRE_NONE) == 0;
    planner->sample_type = sample_type_of(planner->run);
    if (planner->method == WIRE_METHOD_THREADS)
        planner->sample_type |= PERF_SAMPLE_CPU;

    plan->turns = events_schedule(planner->choice->events, planner->placements);
    for (unsigned index = 0; index < planner->run->event_count; index++)
        planner->run->events[index].turns = planner->placements[index].turn < 0 ? 0 : plan->turns;

    /* At each tick, a card's kernel takes a thread's groups off the counters and puts them back,
     * unless they are pinned or all running. A pinned group that meets another is off for good. */
    planner->orders.pins = plan->turns == 1 && planner->method == WIRE_METHOD_INHERIT &&
                           processor_is_knc(&planner->target->processor);
    plan->has_tracker = planner->run->omits_cpus = !runs_everywhere(planner);
    if (plan->has_tracker)
        send_idle_event(planner, WIRE_ROLE_SAMPLE);
    else if (plan->turns > 1)
        send_timekeeper(planner);
    for (int leaders = true; leaders >= 0; leaders--)
        for (unsigned index = 0; index < planner->run->event_count; index++)
            if ((planner->placements[index].leader == (int)index) == leaders)
                send_event(planner, index, reports_mappings(planner, plan, index));
    if (planner->method == WIRE_METHOD_INHERIT)
        send_guards(planner);
}

bool plan_start(struct plan *plan, struct target *target, const struct request *request,
                const struct choice *choice, struct run *run, GError **error)
{
    plan->reads_indices = request->reads_indices;
    plan->method = method_choose(target, request, run);
    struct planner planner = {
        target,
        request,
        choice,
        run,
        plan->method,
        {target, request, run->topology, plan->method, plan->method != WIRE_METHOD_THREADS}};
    send_counters(&planner, plan);
    plan->ring_pages =
        request->ring_pages
            ?: method_ring_pages(target, request, run, plan->method, plan->has_tracker);

    struct wire_start start = {.ring_pages = plan->ring_pages,
                               .turns = plan->turns,
                               .has_tracker = plan->has_tracker,
                               .may_rest = method_may_rest(target, request)};
    int32_t home_core = orders_complete_start(&planner.orders, &start);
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
