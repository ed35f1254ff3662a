#include "tests/card_kernel/events.h"

#include "tests/card_kernel/counting.h"
#include "tests/card_kernel/pmu.h"
#include "tests/card_kernel/polling.h"

void events_init_contexts(struct context *contexts, struct task *task, struct cpu *cpu)
{
    for (int type = 0; type < CONTEXT_TYPES; type++) {
        contexts[type] = (struct context){.task = task, .cpu = cpu};
        TAILQ_INIT(&contexts[type].groups[PINNED]);
        TAILQ_INIT(&contexts[type].groups[FLEXIBLE]);
    }
}

/* An event is enabled for as long as its task runs, even on a CPU that is not the event's. */
void events_set_state(struct event *event, enum event_state state)
{
    struct event *leader = event->leader;
    FOR_MEMBERS (member, leader) {
        if (event_is_on(member) && event_is_on(leader))
            member->enabled_ns += member->context->time_ns - member->settled_at_ns;
        member->settled_at_ns = member->context->time_ns;
    }
    event->state = state;
}

static struct event_list *list_of(struct event *event)
{
    return event->leader != event
               ? &event->leader->siblings
               : &event->context->groups[event->attr->pinned ? PINNED : FLEXIBLE];
}

struct event *events_new(const struct event *model, struct event *leader)
{
    struct event *event = card_allocate(sizeof *event);
    *event = (struct event){.cpu = model->cpu,
                            .state = model->state,
                            .leader = leader ?: event,
                            .enables_on_exec = model->enables_on_exec,
                            .attr = model->attr,
                            .kind = model->kind,
                            .is_hardware = model->is_hardware,
                            .needs_counter_0 = model->needs_counter_0,
                            .id = ++card.last_event_id,
                            .root = event,
                            .counter = -1};
    TAILQ_INIT(&event->siblings);
    TAILQ_INIT(&event->children);
    counting_init(event, model->period);
    return event;
}

void events_attach(struct event *event, struct context *context)
{
    event->context = context;
    event->settled_at_ns = context->time_ns;
    event->is_attached = true;
    context->event_count++;
    TAILQ_INSERT_TAIL(list_of(event), event, in_list);
}

static void leave_context(struct event *event)
{
    pmu_withdraw(event->leader);
    events_set_state(event, MIN(event->state, STATE_OFF));
    TAILQ_REMOVE(list_of(event), event, in_list);
    event->is_attached = false;
    event->context->event_count--;
}

void events_detach(struct event *event)
{
    if (!event->is_attached)
        return;
    struct event *leader = event->leader;
    leave_context(event);
    event->leader = event;

    /* perf_group_detach: the siblings of a leader go on as groups of their own. */
    for (struct event *sibling; (sibling = TAILQ_FIRST(&event->siblings));) {
        TAILQ_REMOVE(&event->siblings, sibling, in_list);
        sibling->leader = sibling;
        TAILQ_INSERT_TAIL(list_of(sibling), sibling, in_list);
    }
    if (leader != event)
        pmu_offer(leader);
}

/* Each child holds its root's file open, so closing the descriptor stops neither. */
void events_release(struct event *root)
{
    if (--root->references)
        return;
    polling_forget(root);
    events_detach(root);
}

/* inherit_event takes the state from the root, not from the event of the task that forks. */
static struct event *inherit(const struct event *event, struct event *leader,
                             struct context *context)
{
    struct event *root = event->root, *child = events_new(root, leader);
    child->state = event_is_on(root) ? STATE_INACTIVE : STATE_OFF;
    child->root = root;
    root->references++;
    TAILQ_INSERT_TAIL(&root->children, child, in_root);
    events_attach(child, context);
    return child;
}

void events_inherit(struct task *parent, struct task *child)
{
    for (int type = 0; type < CONTEXT_TYPES; type++) {
        for (int list = 0; list < GROUP_LISTS; list++) {
            struct event *group, *sibling;
            TAILQ_FOREACH (group, &parent->contexts[type].groups[list], in_list) {
                if (!group->attr->inherit)
                    continue;
                struct event *leader = inherit(group, NULL, &child->contexts[type]);
                TAILQ_FOREACH (sibling, &group->siblings, in_list)
                    inherit(sibling, leader, &child->contexts[type]);
            }
        }
    }
}

/* perf_event_enable_on_exec looks only at leaders. */
void events_enable_on_exec(struct task *task)
{
    for (int type = 0; type < CONTEXT_TYPES; type++) {
        for (int list = 0; list < GROUP_LISTS; list++) {
            struct event *group;
            TAILQ_FOREACH (group, &task->contexts[type].groups[list], in_list) {
                if (group->enables_on_exec && !event_is_on(group)) {
                    events_set_state(group, STATE_INACTIVE);
                    pmu_offer(group);
                }
                group->enables_on_exec = false;
            }
        }
    }
}

/* A root goes off and keeps its siblings. A child hands its figures to the root. */
static void end_event(struct event *event)
{
    struct event *root = event->root;
    if (root == event) {
        leave_context(event);
        return;
    }
    events_detach(event);
    root->dead_count += event->count;
    root->dead_enabled_ns += event->enabled_ns;
    root->dead_running_ns += event->running_ns;
    TAILQ_REMOVE(&root->children, event, in_root);
    events_release(root);
}

void events_end_context(struct context *context)
{
    for (int list = 0; list < GROUP_LISTS; list++)
        while (!TAILQ_EMPTY(&context->groups[list]))
            end_event(TAILQ_FIRST(&context->groups[list]));
    context->event_count = 0;
}
