#include "host/record/plan.h"

#include "events_knc/schedule.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/record/failure.h"

enum {
    PAGE_SIZE = 4096,
    SAMPLE_BYTES = 48,
    FEWEST_RING_PAGES = 32,        /* room for the mappings of many programs starting at once */
    UNPRIVILEGED_RING_PAGES = 128, /* what perf_event_mlock_kb gives anyone */
    ALL_RINGS_PAGES = 8192,
    HARDWARE_EVENTS_PER_SECOND = 100000000,
    SOFTWARE_EVENTS_PER_SECOND = 2000000,
};

struct planner {
    struct target *target;
    const struct request *request;
    const struct choice *choice;
    struct run *run;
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

/* The online CPUs that are in both sets. */
static GArray *cpus_in(const struct planner *planner, const struct id_set *one,
                       const struct id_set *other)
{
    GArray *online = planner->run->topology->cpus;
    GArray *numbers = g_array_new(false, false, sizeof(uint32_t));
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
    attr->inherit = planner->request->scope != WIRE_SCOPE_CPUS;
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
    if (target_probe(planner->target, &guard, (int)*cpu) == 0) {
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

/* Room for a second of samples at the highest likely rate. */
static uint32_t ring_pages_for(const struct run *run, const struct request *request)
{
    static const double events_per_second[] = {[SOURCE_PMU] = HARDWARE_EVENTS_PER_SECOND,
                                               [SOURCE_TIMER] = 1e9,
                                               [SOURCE_SOFTWARE] = SOFTWARE_EVENTS_PER_SECOND};
    double rate = 0;
    for (const struct run_event *event = run->events; event < run->events + run->event_count;
         event++)
        if (event->sampled)
            rate += event->period ? events_per_second[event->source] / event->period
                                  : request->frequency;
    uint32_t most = MAX(UNPRIVILEGED_RING_PAGES, ALL_RINGS_PAGES / run->topology->cpus->len);
    uint32_t pages = FEWEST_RING_PAGES;
    while (pages * 2 <= most && (double)pages * PAGE_SIZE < rate * SAMPLE_BYTES)
        pages *= 2;
    return pages;
}

static void send_counters(struct planner *planner, struct plan *plan)
{
    struct perf_event_attr with_build_ids = idle_event;
    with_build_ids.mmap2 = with_build_ids.build_id = true;
    planner->has_build_ids = target_probe(planner->target, &with_build_ids, -1) == 0;
    planner->sample_type = sample_type_of(planner->run);

    plan->turns = events_schedule(planner->choice->events, planner->placements);
    planner->run->omits_cpus = !runs_everywhere(planner);
    plan->has_tracker = plan->turns > 1 || planner->run->omits_cpus;
    if (plan->has_tracker)
        send_tracker(planner);
    for (int leaders = true; leaders >= 0; leaders--)
        for (unsigned index = 0; index < planner->run->event_count; index++)
            if ((planner->placements[index].leader == (int)index) == leaders)
                send_event(planner, index, index == 0 && !plan->has_tracker);
    if (planner->request->scope != WIRE_SCOPE_CPUS)
        send_guards(planner);
}

static bool send_start(const struct planner *planner, const struct plan *plan, GError **error)
{
    const struct request *request = planner->request;
    struct wire_start start = {request->scope, request->pid, plan->ring_pages, plan->turns};
    g_autoptr(GByteArray) words = g_byte_array_new();
    for (char *const *word = request->command; word && *word; word++)
        g_byte_array_append(words, (const uint8_t *)*word, strlen(*word) + 1);
    if (words->len > WIRE_MESSAGE_LIMIT - sizeof start)
        return error_usage(error, "the command line is longer than the limit of %d MiB",
                           WIRE_MESSAGE_LIMIT >> 20);
    session_send(planner->target->session, WIRE_START, &start, sizeof start, words->data,
                 words->len);
    return true;
}

bool plan_start(struct plan *plan, struct target *target, const struct request *request,
                const struct choice *choice, struct run *run, GError **error)
{
    struct planner planner = {.target = target, .request = request, .choice = choice, .run = run};
    plan->ring_pages = request->ring_pages ?: ring_pages_for(run, request);
    send_counters(&planner, plan);

    struct message answer;
    if (!send_start(&planner, plan, error) || !session_wait(target->session, &answer, error))
        return false;
    struct wire_failed failed;
    if (answer.type == WIRE_FAILED && cursor_copy(&answer.body, &failed, sizeof failed))
        return failure_of_start(target, request, choice->events, &failed, error);
    struct wire_started started;
    if (answer.type != WIRE_STARTED || !cursor_copy(&answer.body, &started, sizeof started))
        return session_fail_nonsense(error);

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
