#include "host/record/choice.h"

#include <errno.h>

#include "events_knc/select.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/record/failure.h"

enum {
    NS_PER_SECOND = 1000000000,
    SHORTEST_TIMER_NS = 10000,        /* the kernel stretches a shorter one without a word */
    SHORTEST_KNC_TIMER_NS = 10000000, /* a card's timers only fire on the tick */
    SHORTEST_KNC_PERIOD = 2,          /* its driver arms a counter for no less */
    PRECISE_EXACT = 2,
};

struct chooser {
    struct target *target;
    const struct request *request;
    struct run *run;
    struct choice *choice;
};

static uint64_t timer_period(const struct chooser *chooser, const struct event *event)
{
    const struct request *request = chooser->request;
    uint64_t period = request->frequency ? NS_PER_SECOND / request->frequency
                                         : request->period ?: event->default_period;
    uint64_t shortest =
        processor_is_knc(&chooser->target->processor) ? SHORTEST_KNC_TIMER_NS : SHORTEST_TIMER_NS;
    if (period >= shortest)
        return period;
    run_notice(chooser->run, "%s cannot fire every %s ns here, so it was sampled every %s.",
               event->name, text_count(period).chars, text_duration(event->default_period).chars);
    return event->default_period;
}

static uint64_t counter_period(const struct chooser *chooser, const struct event *event)
{
    uint64_t period = chooser->request->period ?: event->default_period;
    if (period >= SHORTEST_KNC_PERIOD || event->source != SOURCE_PMU ||
        !processor_is_knc(&chooser->target->processor))
        return period;
    run_notice(chooser->run, "A card cannot sample every %s, so the period is %d.", event->name,
               SHORTEST_KNC_PERIOD);
    return SHORTEST_KNC_PERIOD;
}

struct perf_event_attr choice_counting_attr(const struct event *event)
{
    return (struct perf_event_attr){.size = WIRE_ATTR_SIZE,
                                    .disabled = true,
                                    .exclude_user = !event->user,
                                    .exclude_kernel = !event->kernel,
                                    .exclude_hv = !event->kernel};
}

static struct perf_event_attr sampling_attr(const struct chooser *chooser,
                                            const struct event *event)
{
    const struct request *request = chooser->request;
    struct perf_event_attr attr = choice_counting_attr(event);
    if (!event->sampled)
        return attr;
    if (event->source == SOURCE_TIMER) {
        attr.sample_period = timer_period(chooser, event);
    } else {
        attr.freq = request->frequency != 0;
        attr.sample_period = request->frequency ?: counter_period(chooser, event);
    }
    attr.precise_ip = event->may_be_precise ? PRECISE_EXACT : 0;
    return attr;
}

static int first_cpu(const struct target *target, const struct run *run, unsigned core_type)
{
    GArray *cpus = run->topology->cpus;
    for (guint i = 0; i < cpus->len; i++) {
        uint32_t number = g_array_index(cpus, struct cpu, i).number;
        if (id_set_has(target->core_type_cpus[core_type], number))
            return (int)number;
    }
    return -1;
}

/* Lowers the precision until the event opens. Returns 0 or an errno. */
static int try_event(struct target *target, struct perf_event_attr *attr, int cpu)
{
    int error;
    while ((error = target_probe(target, attr, 0, cpu)) && attr->precise_ip)
        attr->precise_ip--;
    return error;
}

static enum precision precision_of(const struct event *event, unsigned precise_ip)
{
    if (event->exact || precise_ip == PRECISE_EXACT)
        return PRECISION_EXACT;
    return precise_ip ? PRECISION_NEXT : PRECISION_SKID;
}

static void name_left_out(const struct processor *processor, struct run *run,
                          const struct event *event, const struct perf_event_attr *attrs)
{
    for (unsigned type = 0; type < processor->core_type_count; type++)
        if (!attrs[type].size)
            run_notice(run,
                       "The %s cores are left out of %s, which they cannot count: what ran there "
                       "is missing.",
                       processor->core_types[type].name, event->name);
}

int choice_try(struct target *target, struct run *run, const struct event *event,
               struct perf_event_attr attr, struct perf_event_attr *attrs)
{
    unsigned precise_ip = PRECISE_EXACT, opened = 0;
    int error = ENOENT;
    for (unsigned type = 0; type < target->processor.core_type_count; type++) {
        attrs[type] = attr;
        attrs[type].type = event->codes[type].type;
        attrs[type].config = event->codes[type].config;
        attrs[type].config1 = event->codes[type].config1;
        if (event->codes[type].available &&
            !(error = try_event(target, &attrs[type], first_cpu(target, run, type)))) {
            precise_ip = MIN(precise_ip, attrs[type].precise_ip);
            opened++;
        } else {
            attrs[type].size = 0;
        }
    }
    if (!opened)
        return error;

    /* Blame treats all of an event's samples alike. */
    for (unsigned type = 0; type < target->processor.core_type_count; type++)
        attrs[type].precise_ip = precise_ip;
    name_left_out(&target->processor, run, event, attrs);
    return 0;
}

static int choose_event(const struct chooser *chooser, unsigned index)
{
    const struct event *event = chooser->choice->events->pdata[index];
    struct perf_event_attr *attrs = chooser->choice->attrs[index];
    struct perf_event_attr attr = sampling_attr(chooser, event);
    int error = choice_try(chooser->target, chooser->run, event, attr, attrs);
    if (error)
        return error;
    chooser->run->events[index] = (struct run_event){
        .name = run_keep(chooser->run, event->name),
        .source = event->source,
        .scope = event->scope,
        .cause = event->cause,
        .precision = precision_of(event, attrs[0].precise_ip),
        .sampled = event->sampled,
        .omits_user = !event->user,
        .omits_kernel = !event->kernel,
        .period = attr.freq ? 0 : attr.sample_period,
    };
    return 0;
}

/* An event that does not open leaves its errno in `refusal`. */
static bool choose_events(const struct chooser *chooser, int *refusal, GError **error)
{
    struct choice *choice = chooser->choice;
    const struct request *request = chooser->request;
    g_clear_pointer(&choice->events, g_ptr_array_unref);
    choice->events = request->chosen ? g_ptr_array_ref(request->chosen)
                                     : events_select(&chooser->target->processor, request->events,
                                                     request->group, error);
    if (!choice->events)
        return false;
    if (choice->events->len > WIRE_EVENT_LIMIT)
        return error_usage(error, "%u events were asked for, and one recording takes up to %d",
                           choice->events->len, WIRE_EVENT_LIMIT);
    chooser->run->event_count = choice->events->len;
    for (unsigned index = 0; index < choice->events->len; index++)
        if ((*refusal = choose_event(chooser, index)))
            return failure_of_open(chooser->target, request, choice->events->pdata[index], *refusal,
                                   error);
    return true;
}

struct choice *choice_make(struct target *target, const struct request *request, struct run *run,
                           GError **error)
{
    AUTO(choice) *choice = g_new0(struct choice, 1);
    choice->core_type_count = target->processor.core_type_count;
    struct chooser chooser = {target, request, run, choice};
    bool is_default = !request->events && !request->group && !request->chosen;
    if (is_default && !target->processor.has_pmu)
        run_notice(run, "No PMU is available, so the timer was sampled: the figures are time, not "
                        "cache misses.");

    int refusal = 0;
    bool chosen = choose_events(&chooser, &refusal, error);

    /* Some virtual machines have a PMU that lacks the default event, or cannot interrupt. */
    if (is_default && target->processor.has_pmu && (refusal == ENOENT || refusal == EOPNOTSUPP)) {
        g_clear_error(error);
        run_notice(run, "The PMU cannot sample memory fills, so the timer was sampled: the figures "
                        "are time, not cache misses.");
        target->processor.has_pmu = false;
        chosen = choose_events(&chooser, &refusal, error);
    }
    return chosen ? g_steal_pointer(&choice) : NULL;
}

void choice_free(struct choice *choice)
{
    if (choice)
        g_clear_pointer(&choice->events, g_ptr_array_unref);
    g_free(choice);
}
