/* read and ioctl on an event's descriptor. */
#include <errno.h>

#include "tests/card_kernel/counting.h"
#include "tests/card_kernel/descriptors.h"
#include "tests/card_kernel/pmu.h"
#include "tests/card_kernel/rings.h"

struct reading {
    uint64_t count, enabled_ns, running_ns;
};

static void refresh(struct event *event)
{
    if (event->state == STATE_ACTIVE) {
        pmu_interrupt(event->context);
        counting_collect(event);
    }
    events_set_state(event, event->state);
}

static void add_reading(struct reading *sum, struct event *event)
{
    refresh(event);
    sum->count += event->count;
    sum->enabled_ns += event->enabled_ns;
    sum->running_ns += event->running_ns;
}

static struct reading read_family(struct event *root)
{
    struct reading sum = {root->dead_count, root->dead_enabled_ns, root->dead_running_ns};
    add_reading(&sum, root);
    struct event *child;
    TAILQ_FOREACH (child, &root->children, in_root)
        add_reading(&sum, child);
    return sum;
}

long events_read(struct event *event, void *buffer, size_t size)
{
    if (event->state == STATE_ERROR)
        return 0;
    uint64_t format = event->attr->read_format, words[3 + 2 * ACTIVE_LIMIT];
    bool is_group = format & PERF_FORMAT_GROUP;
    struct event *first = is_group ? event->leader : event;
    struct reading reading = read_family(first);

    size_t count = 0;
    words[count++] = is_group ? 0 : reading.count;
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        words[count++] = reading.enabled_ns;
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        words[count++] = reading.running_ns;
    if (is_group) {
        FOR_MEMBERS (member, first) {
            if (++words[0] > ACTIVE_LIMIT)
                card_fail("a group of more than %d events", ACTIVE_LIMIT);
            words[count++] = read_family(member).count;
            if (format & PERF_FORMAT_ID)
                words[count++] = member->id;
        }
    } else if (format & PERF_FORMAT_ID) {
        words[count++] = event->id;
    }
    if (size < count * sizeof *words)
        return -ENOSPC;
    memcpy(buffer, words, count * sizeof *words);
    return (long)(count * sizeof *words);
}

static void enable(struct event *event)
{
    if (event_is_on(event))
        return;
    pmu_interrupt(event->context);
    events_set_state(event, STATE_INACTIVE);
    pmu_offer(event->leader);
}

static void disable(struct event *event)
{
    pmu_interrupt(event->context);
    if (!event_is_on(event))
        return;
    bool was_active = event->leader->state == STATE_ACTIVE;
    pmu_withdraw(event->leader);
    events_set_state(event, STATE_OFF);
    if (was_active)
        pmu_offer(event->leader);
}

static void reset(struct event *event)
{
    refresh(event);
    event->count = 0;
}

/* With the group flag, perf_event_for_each visits the leader again in place of each sibling. */
static long for_family(struct event *event, long flags, void (*act)(struct event *))
{
    struct event *root = flags & PERF_IOC_FLAG_GROUP ? event->leader : event, *child;
    act(root);
    TAILQ_FOREACH (child, &root->children, in_root)
        act(child);
    return 0;
}

/* The period under way is left as it is, and so are the children's. */
static long set_period(struct event *event, uint64_t value)
{
    if (!event->attr->sample_period || !value ||
        (event->attr->freq && (double)value > card.scenario.max_sample_rate))
        return -EINVAL;
    event->attr->sample_period = value;
    if (!event->attr->freq)
        event->period = (int64_t)value;
    return 0;
}

long events_ioctl(struct event *event, unsigned request, long argument)
{
    switch (request) {
    case PERF_EVENT_IOC_ENABLE:
        return for_family(event, argument, enable);
    case PERF_EVENT_IOC_DISABLE:
        return for_family(event, argument, disable);
    case PERF_EVENT_IOC_RESET:
        return for_family(event, argument, reset);
    case PERF_EVENT_IOC_PERIOD:
        return set_period(event, *(const uint64_t *)argument);
    case PERF_EVENT_IOC_SET_OUTPUT:
        if (argument != -1 && !descriptors_event((int)argument))
            return -EBADF;
        return rings_redirect(event, descriptors_event((int)argument));
    case PERF_EVENT_IOC_REFRESH:
    case PERF_EVENT_IOC_SET_FILTER:
        card_fail("perf ioctl %#x is not scripted", request);
    default:
        card_fail("Linux 2.6.38 lacks perf ioctl %#x", request);
    }
}
