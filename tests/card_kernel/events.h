/* perf events: their life, and the calls on their descriptors. */
#pragma once

#include <linux/perf_event.h>

#include "tests/card_kernel/card.h"

enum event_state { STATE_ERROR, STATE_OFF, STATE_INACTIVE, STATE_ACTIVE };

struct event {
    int cpu; /* or -1 */
    enum event_state state;
    TAILQ_ENTRY(event) in_list; /* of its context's groups, or of its leader's siblings */
    struct event *leader;
    struct event_list siblings;
    struct context *context;
    bool is_attached, enables_on_exec;

    struct perf_event_attr *attr; /* the root's */
    unsigned kind;
    bool is_hardware, needs_counter_0;
    uint64_t id;

    struct event *root; /* the one that was opened: itself, unless it was inherited */
    struct event_list children;
    TAILQ_ENTRY(event) in_root;

    uint64_t count, enabled_ns, running_ns;
    uint64_t settled_at_ns;                                /* in its context's time */
    uint64_t dead_count, dead_enabled_ns, dead_running_ns; /* of children that have gone */
    int counter;                                           /* the last that it had, or -1 */
    uint64_t in_register, until_interrupt;                 /* events that `count` lacks */
    int64_t period, period_left;
    uint64_t last_overflow_ns, count_at_tick;
    unsigned interrupts; /* in this tick */
    bool is_throttled;

    /* Only a root has these. */
    unsigned references; /* its descriptor, mappings and children */
    struct ring *ring;
    unsigned mapping_count;
    struct watch *watch;
    bool is_woken;
};

/* Visits a leader and then its siblings. */
#define FOR_MEMBERS(member, group)                                                                 \
    for (struct event *member = (group); member; /* NOLINT(bugprone-macro-parentheses) */          \
         (member) = (member) == (group) ? TAILQ_FIRST(&(group)->siblings)                          \
                                        : TAILQ_NEXT(member, in_list))

static inline bool event_is_on(const struct event *event)
{
    return event->state >= STATE_INACTIVE;
}

static inline bool event_suits(const struct event *event, const struct cpu *cpu)
{
    return event->cpu < 0 || event->cpu == cpu->number;
}

void events_init_contexts(struct context *contexts, struct task *task, struct cpu *cpu);

/* Gives an event its state, and brings the times of its group up to date first. */
void events_set_state(struct event *event, enum event_state state);

/* Puts an event in its context, or takes it out for good. */
void events_attach(struct event *event, struct context *context);
void events_detach(struct event *event);

/* A new event like `model`, which leads a group of its own if `leader` is NULL. */
struct event *events_new(const struct event *model, struct event *leader);

/* Drops a reference to a root. */
void events_release(struct event *root);

void events_inherit(struct task *parent, struct task *child);
void events_enable_on_exec(struct task *task);
void events_end_context(struct context *context);

/* open.c */
long events_open(struct perf_event_attr *attr, int pid, int cpu, int group_fd, unsigned long flags);

/* Another profiler's pinned event, on every CPU. */
void events_open_rival(uint64_t config);

/* control.c */
long events_read(struct event *event, void *buffer, size_t size);
long events_ioctl(struct event *event, unsigned request, long argument);
