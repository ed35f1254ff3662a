#include "host/stat/layout.h"

#include <errno.h>

#include "host/base/error.h"
#include "host/record/choice.h"
#include "host/record/failure.h"
#include "host/record/method.h"
#include "host/record/orders.h"
#include "host/record/start.h"

enum {
    THREAD_RING_PAGES = 2,
    WHEREABOUTS_NS = 20000003, /* a prime, and two of a card's ticks */
    WHEREABOUTS_READING_MS = 100,
    MOST_INHERITED_COUNTERS = 16384, /* more take seconds to open */
};

bool layout_try_events(struct layout *layout, GPtrArray *terms, GError **error)
{
    for (guint i = 0; i < terms->len; i++) {
        struct term *term = term_at(terms, i);
        const struct event *event = term->event;
        int refusal = event ? choice_try(layout->target, layout->run, event,
                                         choice_counting_attr(event), layout->attrs[i])
                            : 0;
        bool is_lacking = refusal == ENOENT || refusal == EOPNOTSUPP || refusal == EINVAL;
        bool is_forbidden = refusal == EACCES && event->kernel && !layout->target->denial;
        if (term->wish == WISH_EVENT && is_lacking) {
            g_set_error(error, LAYOUT_LACKS_EVENT, ERROR_FAILED,
                        "this machine cannot count %s; `micprof events` lists others", term->name);
            return false;
        }
        if (refusal && (term->wish == WISH_EVENT || !(is_lacking || is_forbidden)))
            return failure_of_open(layout->target, layout->request, event, refusal, error);
        for (unsigned type = 0; event && type < layout->target->processor.core_type_count; type++)
            term->is_partial |= !layout->attrs[i][type].size;
        if (refusal)
            term->obstacle = g_strdup(is_lacking ? "this processor does not count it"
                                                 : "perf_event_paranoid forbids kernel mode");
    }
    return true;
}

static bool needs_cpus(const struct layout *layout, const struct agenda *agenda)
{
    for (guint slot = 0; slot < agenda->slots->len; slot++)
        if (agenda_event(agenda, slot)->scope == SCOPE_CORE)
            return true;
    return layout->by == PER_CPU || layout->by == PER_CORE || layout->request->cpus;
}

static bool needs_clock(const struct agenda *agenda)
{
    for (guint slot = 0; slot < agenda->slots->len; slot++)
        if (agenda_event(agenda, slot)->source == SOURCE_PMU)
            return true;
    return !agenda->slots->len;
}

/* The most that one run opens on a task and CPU. */
static uint64_t widest_run(const struct layout *layout, const struct agenda *agenda)
{
    unsigned counts[TERM_LIMIT * 2] = {0}, most = 0;
    for (guint slot = 0; slot < agenda->slots->len; slot++) {
        unsigned count = ++counts[agenda_run_of(agenda, slot)];
        most = MAX(most, count);
    }
    return (uint64_t)most * layout->target->processor.core_type_count + needs_clock(agenda);
}

/* Inherited counters miss nothing of a new thread, but they add all threads up. With one for each
 * CPU, a card's kernel would also walk through those of every turn at each tick. */
static enum wire_method choose_method(const struct layout *layout, const struct agenda *agenda)
{
    const struct request *request = layout->request;
    if (request->scope == WIRE_SCOPE_CPUS)
        return WIRE_METHOD_CPUS;
    if (request->cpus) /* a thread's own counters cannot be kept to some CPUs */
        return WIRE_METHOD_INHERIT;
    bool is_per_cpu = needs_cpus(layout, agenda);
    if (layout->by == PER_THREAD || request->scope == WIRE_SCOPE_OFFLOAD ||
        (is_per_cpu && agenda_takes_turns(agenda)))
        return WIRE_METHOD_THREADS;
    uint64_t tasks = method_threads_of(layout->target, request) ?: 1;
    uint64_t needed =
        tasks * widest_run(layout, agenda) * (is_per_cpu ? layout->run->topology->cpus->len : 1) +
        WIRE_SPARE_DESCRIPTORS;
    return needed <= MIN(layout->target->session->hello.descriptor_limit, MOST_INHERITED_COUNTERS)
               ? WIRE_METHOD_INHERIT
               : WIRE_METHOD_THREADS;
}

/* It says how long there was to count. A thread's own also tells of its end, and either wakes the
 * agent at each birth or samples where the thread runs. */
static void send_clock(const struct layout *layout, struct orders *orders)
{
    struct perf_event_attr attr = orders_idle_event;
    bool has_ring = orders->method == WIRE_METHOD_THREADS;
    orders_complete_attr(orders, &attr);
    if (has_ring) {
        attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
        attr.sample_id_all = attr.task = attr.comm = true;
    }
    if (layout->guesses_cpus) {
        attr.config = PERF_COUNT_SW_CPU_CLOCK;
        attr.sample_period = WHEREABOUTS_NS;
    } else if (has_ring) {
        attr.watermark = attr.wakeup_watermark = 1;
    }
    orders_send(orders, orders_own_counter(has_ring ? WIRE_ROLE_SAMPLE : WIRE_ROLE_COUNT), &attr,
                layout->request->cpus, NULL);
}

/* For a total, one inherited counter does for all threads, and spares a descriptor for each. */
static bool is_left_to_family(const struct layout *layout, const struct event *event)
{
    return layout->has_family && layout->by == PER_RUN && event->source != SOURCE_PMU;
}

static void send_slots(const struct layout *layout, const struct agenda *agenda, unsigned run,
                       struct orders *orders)
{
    g_autofree int *numbers = g_malloc_n(agenda->slots->len, CORE_TYPE_LIMIT * sizeof *numbers);
    for (int leaders = true; leaders >= 0; leaders--) {
        for (size_t index = 0; index < agenda->slots->len; index++) {
            const struct slot *slot = agenda_slot(agenda, index);
            size_t leader = slot->placement.leader;
            if ((leader == index) != leaders || agenda_run_of(agenda, index) != run ||
                is_left_to_family(layout, agenda_event(agenda, index)))
                continue;
            int turn = agenda->repeats ? MIN(slot->placement.turn, 0) : slot->placement.turn;
            struct wire_counter counter = {
                .role = WIRE_ROLE_COUNT, .event = (int)index, .turn = turn};
            orders_send_event(orders, counter, layout->attrs[slot->term], slot->placement.exclusive,
                              leaders ? NULL : numbers + leader * CORE_TYPE_LIMIT,
                              numbers + index * CORE_TYPE_LIMIT);
        }
    }
}

/* Only the clock and software events: a hardware one would take the thread's own counter. */
static void send_family(const struct layout *layout, const struct agenda *agenda, unsigned run,
                        struct orders *orders)
{
    struct orders inherited = *orders;
    inherited.method = WIRE_METHOD_INHERIT;
    struct wire_counter counter = orders_own_counter(WIRE_ROLE_FAMILY);
    struct perf_event_attr attr = orders_idle_event;
    orders_complete_attr(&inherited, &attr);
    orders_send(&inherited, counter, &attr, NULL, NULL);
    int numbers[CORE_TYPE_LIMIT];
    for (guint slot = 0; !run && slot < agenda->slots->len; slot++) {
        counter.event = (int)slot;
        if (agenda_event(agenda, slot)->source != SOURCE_PMU)
            orders_send_event(&inherited, counter, layout->attrs[agenda_slot(agenda, slot)->term],
                              false, NULL, numbers);
    }
}

bool layout_start(struct layout *layout, const struct agenda *agenda, unsigned run, GError **error)
{
    struct target *target = layout->target;
    if (widest_run(layout, agenda) >= WIRE_COUNTER_LIMIT / 2)
        return error_usage(error, "one run takes up to %d counters: add --runs",
                           WIRE_COUNTER_LIMIT / 2);
    struct orders orders = {target, layout->request, layout->run->topology,
                            choose_method(layout, agenda)};
    bool is_per_thread = orders.method == WIRE_METHOD_THREADS;
    layout->guesses_cpus = is_per_thread && needs_cpus(layout, agenda);
    layout->has_family = is_per_thread && layout->request->scope == WIRE_SCOPE_COMMAND;
    orders.is_per_cpu =
        orders.method == WIRE_METHOD_CPUS || (!is_per_thread && needs_cpus(layout, agenda));
    orders.pins = processor_is_knc(&target->processor) && !agenda_takes_turns(agenda);
    if (is_per_thread || needs_clock(agenda))
        send_clock(layout, &orders);
    send_slots(layout, agenda, run, &orders);
    if (layout->has_family)
        send_family(layout, agenda, run, &orders);

    struct wire_start start = {
        .ring_pages = THREAD_RING_PAGES,
        .turns = agenda_takes_turns(agenda) ? agenda->turns : 1,
        .only_counts = true,
        .interval_ms = layout->interval_ms
                           ?: layout->guesses_cpus ? WHEREABOUTS_READING_MS
                                                   : 0,
    };
    orders_complete_start(&orders, &start);
    g_autoptr(GPtrArray) events = agenda_events(agenda);
    struct wire_started started;
    return start_agent(target, layout->request, events, &start, &started, error);
}
