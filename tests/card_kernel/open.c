/* perf_event_open, with its checks in the kernel's order. */
#include <errno.h>

#include "tests/card_kernel/descriptors.h"
#include "tests/card_kernel/encoding.h"
#include "tests/card_kernel/pmu.h"
#include "tests/card_kernel/tasks.h"

static long check_permission(const struct perf_event_attr *attr)
{
    if (!attr->exclude_kernel && card.scenario.paranoid > 1 && !card_is_root())
        return -EACCES;
    return attr->freq && (double)attr->sample_freq > card.scenario.max_sample_rate ? -EINVAL : 0;
}

static long find_task(int pid, struct task **task)
{
    *task = pid == 0 ? card.agent : tasks_find(pid);
    if (!*task)
        return pid == -1 ? 0 : -ESRCH;
    if (!tasks_may_inspect(*task))
        return -EACCES;
    return (*task)->is_alive ? 0 : -ESRCH;
}

/* perf_event_alloc */
static long describe(struct event *model, const struct task *task, struct event *leader)
{
    const struct perf_event_attr *attr = model->attr;
    if ((unsigned)model->cpu >= (unsigned)card.cpu_count && (!task || model->cpu != -1))
        return -EINVAL;
    if (attr->inherit && (attr->read_format & PERF_FORMAT_GROUP))
        return -EINVAL;
    long error = encoding_identify(model);
    if (error)
        return error;
    if (leader && model->is_hardware && !pmu_has_room(leader, model))
        return -ENOSPC;
    model->state = attr->disabled ? STATE_OFF : STATE_INACTIVE;
    model->enables_on_exec = attr->enable_on_exec;
    return task || card.scenario.paranoid <= 0 || card_is_root() ? 0 : -EACCES;
}

/* A hardware event takes a group of software events along into its own context. */
static void move_group(struct event *leader, struct context *context)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    FOR_MEMBERS (member, leader)
        g_ptr_array_add(members, member);
    for (guint i = 0; i < members->len; i++) {
        struct event *member = members->pdata[i];
        enum event_state state = MIN(member->state, STATE_INACTIVE);
        events_detach(member);
        member->leader = leader;
        member->state = state;
        events_attach(member, context);
    }
}

static long choose_context(const struct event *model, struct task *task, struct event *leader,
                           struct context **context)
{
    struct context *contexts = task ? task->contexts : card.cpus[model->cpu].contexts;
    bool is_hardware = model->is_hardware || (leader && leader->context == &contexts[HARDWARE]);
    *context = &contexts[is_hardware ? HARDWARE : SOFTWARE];
    if (!leader)
        return 0;
    bool moves = is_hardware && leader->context == &contexts[SOFTWARE];
    if (leader->leader != leader || (leader->context != *context && !moves) ||
        model->attr->exclusive || model->attr->pinned)
        return -EINVAL;
    if (leader->cpu != model->cpu)
        card_fail("a group across CPUs, which the card would open and then miscount");
    if (moves)
        move_group(leader, *context);
    return 0;
}

static struct event *install(const struct event *model, struct event *leader,
                             struct context *context)
{
    struct event *event = events_new(model, leader);
    event->references = 1;
    g_ptr_array_add(card.root_events, event);
    events_attach(event, context);
    pmu_interrupt(context);
    pmu_offer(event->leader);
    return event;
}

long events_open(struct perf_event_attr *attr, int pid, int cpu, int group_fd, unsigned long flags)
{
    struct event model = {.cpu = cpu, .attr = card_allocate(sizeof *attr)};
    if (flags & ~(PERF_FLAG_FD_NO_GROUP | PERF_FLAG_FD_OUTPUT))
        return -EINVAL;
    long error = encoding_copy_attr(attr, model.attr) ?: check_permission(model.attr);
    if (error)
        return error;
    if (descriptors_next(0) < 0)
        return -EMFILE;
    struct event *named = descriptors_event(group_fd);
    if (group_fd != -1 && !named)
        return -EBADF;
    if (named && (flags & PERF_FLAG_FD_OUTPUT))
        card_fail("PERF_FLAG_FD_OUTPUT is not scripted");

    struct event *leader = flags & PERF_FLAG_FD_NO_GROUP ? NULL : named;
    struct task *task;
    struct context *context = NULL;
    if ((error = find_task(pid, &task)) || (error = describe(&model, task, leader)) ||
        (error = choose_context(&model, task, leader, &context)))
        return error;
    return descriptors_add(
        (struct descriptor){DESCRIPTOR_EVENT, .event = install(&model, leader, context)}, 0);
}

void events_open_rival(uint64_t config)
{
    struct event model = {.attr = card_allocate(sizeof *model.attr), .state = STATE_INACTIVE};
    *model.attr = (struct perf_event_attr){.type = PERF_TYPE_RAW, .config = config, .pinned = true};
    encoding_identify(&model);
    for (model.cpu = 0; model.cpu < card.cpu_count; model.cpu++)
        install(&model, NULL, &card.cpus[model.cpu].contexts[HARDWARE]);
    card.owed_ns = card.figures.ipis = 0;
}
