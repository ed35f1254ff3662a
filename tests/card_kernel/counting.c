#include "tests/card_kernel/counting.h"

#include "tests/card_kernel/records.h"

enum { REGISTER_BITS = 40, TICKS_PER_SECOND = 100, L2_UNIT = 0x10 };

static const int64_t longest_period = ((int64_t)1 << (REGISTER_BITS - 1)) - 1;

static bool is_sampling(const struct event *event)
{
    return event->attr->sample_period != 0;
}

void counting_init(struct event *event, int64_t inherited_period)
{
    const struct perf_event_attr *attr = event->attr;
    event->period = !is_sampling(event) ? longest_period
                    : attr->freq        ? inherited_period ?: 1
                                        : (int64_t)attr->sample_period;
    event->period_left = event->period;
}

void counting_collect(struct event *event)
{
    int unused = event->is_hardware ? 64 - REGISTER_BITS : 0;
    int64_t change = (int64_t)(event->in_register << unused) >> unused;
    event->in_register = 0;
    event->count += change;
    event->period_left -= change;
}

/* x86_perf_event_set_period. True if a period has run out; a longer one takes several goes. */
static bool arm(struct event *event)
{
    bool has_run_out = event->period_left <= 0;
    if (event->period_left <= -event->period)
        event->period_left = event->period;
    else if (has_run_out)
        event->period_left += event->period;
    event->until_interrupt =
        event->is_hardware ? CLAMP(event->period_left, 2, longest_period) : event->period_left;
    return has_run_out;
}

static void lift_throttle(struct event *event, struct cpu *cpu)
{
    if (event->is_throttled)
        records_throttle(event, cpu, card.now_ns, PERF_RECORD_UNTHROTTLE);
    event->is_throttled = false;
    event->interrupts = 0;
}

void counting_start(struct event *event, struct cpu *cpu)
{
    if (event->is_throttled)
        lift_throttle(event, cpu);
    if (event->kind != KIND_CLOCK)
        arm(event);
}

/* perf_adjust_period goes an eighth of the way to the period that would have been right. */
static void adjust_period(struct event *event, uint64_t elapsed_ns, uint64_t count)
{
    double wanted = (double)count * 1e9 / ((double)elapsed_ns * (double)event->attr->sample_freq);
    event->period = event->period + ((int64_t)wanted - event->period + 7) / 8 ?: 1;
    if (event->period_left > 8 * event->period) {
        counting_collect(event);
        event->period_left = 0;
        arm(event);
    }
}

static void overflow(struct event *event, const struct slice *slice, uint64_t time_ns)
{
    counting_collect(event);
    if (!arm(event) || !is_sampling(event))
        return;
    uint64_t period = event->period;
    if (event->is_hardware &&
        (double)++event->interrupts * TICKS_PER_SECOND > card.scenario.max_sample_rate) {
        event->is_throttled = true;
        card.figures.throttles++;
        records_throttle(event, slice->cpu, time_ns, PERF_RECORD_THROTTLE);
    }
    uint64_t elapsed_ns = time_ns - event->last_overflow_ns;
    event->last_overflow_ns = time_ns;
    if (event->attr->freq && elapsed_ns && elapsed_ns < 2 * CARD_TICK_NS)
        adjust_period(event, elapsed_ns, period);
    records_sample(event, slice, time_ns, period);
}

static bool is_excluded(const struct event *event, const struct slice *slice)
{
    return slice->mode == IN_USER ? event->attr->exclude_user : event->attr->exclude_kernel;
}

static bool other_counter_samples(const struct event *event, const struct cpu *cpu)
{
    for (unsigned i = 0; i < cpu->active_count; i++)
        if (cpu->active[i] != event && cpu->active[i]->is_hardware && is_sampling(cpu->active[i]))
            return true;
    return false;
}

/* How far one event has come through the slice. */
struct progress {
    struct event *event;
    uint64_t total, done;
    bool interrupts;
};

static struct progress progress_of(struct event *event, const struct slice *slice)
{
    const struct scenario *scenario = &card.scenario;
    struct progress progress = {event, .interrupts = event->kind != KIND_CLOCK};
    if (event->kind == KIND_CLOCK ||
        (event->kind < scenario->rated_kind_count && !is_excluded(event, slice)))
        progress.total = slice->happened[event->kind];
    if (event->is_hardware) {
        /* The kernel lets two L2 events onto counter 1. Nobody knows what they do there, so this
         * assumes the worst. */
        bool is_astray =
            event->counter && (scenario->kinds[event->kind].config >> 8 & 0xff) == L2_UNIT;
        double gain = is_astray ? 0 : scenario->gains[event->counter];
        progress.total = (uint64_t)(int64_t)((double)(int64_t)progress.total * gain);
        progress.interrupts = !scenario->never_overflows[event->counter] &&
                              !(scenario->overflows_only_alone[event->counter] &&
                                other_counter_samples(event, slice->cpu));
    }
    return progress;
}

static void advance(struct progress *progress, const struct slice *slice, uint64_t count)
{
    struct event *event = progress->event;
    progress->done += count;
    event->in_register += count;
    event->until_interrupt -= count;
    slice->cpu->tally.counted[event->kind] += count;
    slice->task->tally.counted[event->kind] += count;
}

/* When, as a share of the slice, the event next interrupts. Above 1 if it does not. */
static double next_interrupt(const struct progress *progress)
{
    const struct event *event = progress->event;
    if (!progress->interrupts || event->is_throttled ||
        event->until_interrupt > progress->total - progress->done)
        return 2;
    return (double)(int64_t)(progress->done + event->until_interrupt) /
           (double)(int64_t)progress->total;
}

void counting_run(const struct slice *slice)
{
    struct progress all[ACTIVE_LIMIT];
    struct progress *end = all + slice->cpu->active_count;
    for (struct progress *progress = all; progress < end; progress++) {
        *progress = progress_of(slice->cpu->active[progress - all], slice);
        progress->event->running_ns += slice->length_ns;
    }
    for (;;) {
        struct progress *first = NULL;
        double earliest = 2;
        for (struct progress *progress = all; progress < end; progress++) {
            double share = next_interrupt(progress);
            if (share < earliest) {
                earliest = share;
                first = progress;
            }
        }
        if (!first)
            break;
        advance(first, slice, first->event->until_interrupt);
        overflow(first->event, slice,
                 slice->start_ns + (int64_t)(earliest * (double)(int64_t)slice->length_ns));
    }
    for (struct progress *progress = all; progress < end; progress++)
        if (!progress->event->is_throttled)
            advance(progress, slice, progress->total - progress->done);
}

/* Without high-resolution timers, one sample stands for however many periods the tick held. */
static void fire_timer(struct event *event, const struct slice *slice)
{
    counting_collect(event);
    if (event->period_left > 0)
        return;
    event->period_left = event->period - (-event->period_left % event->period);
    if (!is_excluded(event, slice) && !(event->attr->exclude_idle && slice->task == card.idle))
        records_sample(event, slice, slice->start_ns + slice->length_ns, event->period);
}

void counting_tick(const struct slice *slice)
{
    for (unsigned i = 0; i < slice->cpu->active_count; i++) {
        struct event *event = slice->cpu->active[i];
        if (!is_sampling(event))
            continue;
        if (event->kind == KIND_CLOCK)
            fire_timer(event, slice);
        lift_throttle(event, slice->cpu);
        if (event->attr->freq) {
            counting_collect(event);
            if (event->count > event->count_at_tick)
                adjust_period(event, CARD_TICK_NS, event->count - event->count_at_tick);
            event->count_at_tick = event->count;
        }
    }
}
