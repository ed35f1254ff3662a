#include "tests/card_kernel/records.h"

#include <limits.h>

#include "tests/card_kernel/code.h"
#include "tests/card_kernel/rings.h"
#include "tests/card_kernel/tasks.h"

enum { LOSS_WORDS = 8, BODY_WORDS = PATH_MAX / 8 + 16 };

/* Who writes a record, where and when. */
struct scene {
    const struct task *task;
    const struct cpu *cpu;
    uint64_t time_ns;
};

/* A header and a body, with room ahead for a notice of loss. */
struct record {
    uint64_t words[LOSS_WORDS + 1 + BODY_WORDS];
    uint64_t *start, *end;
};

static uint64_t pair(uint32_t first, uint32_t second)
{
    return first | (uint64_t)second << 32;
}

static uint64_t ids_of(const struct task *task)
{
    return pair(task->process->program->pid, task->tid);
}

static uint64_t stamp(const struct scene *scene)
{
    return scene->time_ns + scene->cpu->clock_offset_ns;
}

static void begin(struct record *record)
{
    record->start = record->words + LOSS_WORDS;
    record->end = record->start + 1;
}

static void put(struct record *record, uint64_t word)
{
    *record->end++ = word;
}

static void put_text(struct record *record, const char *text)
{
    size_t length = strlen(text), words = length / 8 + 1;
    record->end[words - 1] = 0;
    memcpy(record->end, text, length + 1);
    record->end += words;
}

static void put_identity(struct record *record, const struct event *event,
                         const struct scene *scene, uint64_t sample_type)
{
    if (sample_type & PERF_SAMPLE_TID)
        put(record, ids_of(scene->task));
    if (sample_type & PERF_SAMPLE_TIME)
        put(record, stamp(scene));
    if (sample_type & PERF_SAMPLE_ADDR)
        put(record, 0);
    if (sample_type & PERF_SAMPLE_ID)
        put(record, event->root->id);
    if (sample_type & PERF_SAMPLE_STREAM_ID)
        put(record, event->id);
    if (sample_type & PERF_SAMPLE_CPU)
        put(record, scene->cpu->number);
}

static void finish(struct record *record, const struct event *event, const struct scene *scene,
                   uint32_t type, uint16_t misc)
{
    if (type != PERF_RECORD_SAMPLE && event->attr->sample_id_all)
        put_identity(record, event, scene, event->attr->sample_type & ~PERF_SAMPLE_ADDR);
    *record->start = pair(type, misc | (record->end - record->start) * 8 << 16);
}

/* A loss is announced only ahead of a record, and only if both fit. */
static void announce_loss(struct record *record, const struct event *root,
                          const struct scene *scene)
{
    struct record loss;
    begin(&loss);
    put(&loss, root->id);
    put(&loss, root->ring->lost);
    finish(&loss, root, scene, PERF_RECORD_LOST, 0);
    record->start -= loss.end - loss.start;
    memcpy(record->start, loss.start, (loss.end - loss.start) * sizeof *loss.start);
}

static bool send(struct record *record, struct event *event, const struct scene *scene,
                 uint32_t type, uint16_t misc)
{
    struct event *root = event->root;
    if (!root->ring)
        return false;
    finish(record, event, scene, type, misc);
    if (root->ring->lost)
        announce_loss(record, root, scene);
    return rings_write(root, record->start, record->end - record->start,
                       type == PERF_RECORD_SAMPLE);
}

void records_sample(struct event *event, const struct slice *slice, uint64_t time_ns,
                    uint64_t period)
{
    uint64_t sample_type = event->attr->sample_type;
    if (sample_type & (PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW))
        card_fail("samples with readings, call chains or raw data are not scripted");
    struct scene scene = {slice->task, slice->cpu, time_ns};
    struct record record;
    begin(&record);
    if (sample_type & PERF_SAMPLE_IP)
        put(&record, code_address(slice->task->process->program, event->kind, slice->mode));
    put_identity(&record, event, &scene, sample_type);
    if (sample_type & PERF_SAMPLE_PERIOD)
        put(&record, period);
    if (send(&record, event, &scene, PERF_RECORD_SAMPLE,
             slice->mode == IN_USER ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL)) {
        slice->task->tally.samples[event->kind]++;
        slice->cpu->tally.samples[event->kind]++;
    }
}

void records_throttle(struct event *event, struct cpu *cpu, uint64_t time_ns, uint32_t type)
{
    struct scene scene = {cpu->current ?: card.idle, cpu, time_ns};
    struct record record;
    begin(&record);
    put(&record, stamp(&scene));
    put(&record, event->root->id);
    put(&record, event->id);
    send(&record, event, &scene, type, 0);
}

static bool wants(const struct perf_event_attr *attr, uint32_t type)
{
    if (type == PERF_RECORD_MMAP)
        return attr->mmap;
    if (type == PERF_RECORD_COMM)
        return attr->comm;
    return attr->task || attr->comm || attr->mmap || attr->mmap_data;
}

/* An event need not be on a counter for this, and a sibling's leader need not be on at all. */
static void tell_context(struct context *context, struct record *record, const struct task *task,
                         uint32_t type)
{
    struct scene scene = {task, task->cpu, card.now_ns};
    uint64_t *start = record->start, *end = record->end;
    for (int list = 0; list < GROUP_LISTS; list++) {
        struct event *leader;
        TAILQ_FOREACH (leader, &context->groups[list], in_list) {
            if (!event_suits(leader, task->cpu))
                continue;
            FOR_MEMBERS (member, leader) {
                if (event_is_on(member) && wants(member->attr, type))
                    send(record, member, &scene, type,
                         type == PERF_RECORD_MMAP ? PERF_RECORD_MISC_USER : 0);
                record->start = start;
                record->end = end;
            }
        }
    }
}

/* perf_event_task_event goes once round the two PMUs. Given one of the task's contexts, it tells
 * that one both times. */
static void tell_all(struct record *record, struct task *task, uint32_t type, struct context *only)
{
    for (int pmu = 0; pmu < CONTEXT_TYPES; pmu++) {
        tell_context(&task->cpu->contexts[pmu], record, task, type);
        tell_context(only ?: &task->contexts[pmu], record, task, type);
    }
}

void records_map(struct task *task, const struct image *image)
{
    struct record record;
    begin(&record);
    put(&record, ids_of(task));
    put(&record, image->start);
    put(&record, image->size);
    put(&record, image->offset);
    put_text(&record, image->path);
    tell_all(&record, task, PERF_RECORD_MMAP, NULL);
}

/* Nothing marks it as an exec. */
void records_name(struct task *task)
{
    g_autofree char *name = tasks_name(task);
    struct record record;
    begin(&record);
    put(&record, ids_of(task));
    put_text(&record, name);
    tell_all(&record, task, PERF_RECORD_COMM, NULL);
}

static void begin_task_record(struct record *record, const struct task *subject,
                              const struct task *actor)
{
    begin(record);
    put(record, pair(subject->process->program->pid, actor->process->program->pid));
    put(record, pair(subject->tid, actor->tid));
    put(record, stamp(&(struct scene){actor, actor->cpu, card.now_ns}));
}

void records_fork(struct task *parent, const struct task *child)
{
    struct record record;
    begin_task_record(&record, child, parent);
    tell_all(&record, parent, PERF_RECORD_FORK, NULL);
}

/* perf_event_exit_task_context announces the exit for each type of context, there or not. */
void records_exit(struct task *task)
{
    struct record record;
    begin_task_record(&record, task, task);
    for (int type = 0; type < CONTEXT_TYPES; type++) {
        struct context *context = &task->contexts[type];
        tell_all(&record, task, PERF_RECORD_EXIT, context->event_count ? context : NULL);
        events_end_context(context);
    }
}
