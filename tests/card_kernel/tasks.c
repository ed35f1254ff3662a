#include "tests/card_kernel/tasks.h"

#include "tests/card_kernel/code.h"
#include "tests/card_kernel/pmu.h"
#include "tests/card_kernel/records.h"

enum { NAME_LENGTH = 15 };

struct task *tasks_find(int tid)
{
    return g_hash_table_lookup(card.task_of_tid, GINT_TO_POINTER(tid));
}

bool tasks_may_inspect(const struct task *task)
{
    return card_is_root() || task->process->program->uid == (int)card.scenario.uid;
}

char *tasks_name(const struct task *task)
{
    const char *path = g_array_index(task->process->program->images, struct image, 0).path;
    g_autofree char *name = g_path_get_basename(path);
    return g_strndup(name, NAME_LENGTH);
}

struct process *tasks_command(void)
{
    return card.processes->pdata[0];
}

static void enqueue(struct task *task, struct cpu *cpu)
{
    task->cpu = cpu;
    task->is_queued = true;
    TAILQ_INSERT_TAIL(&cpu->runnable, task, queue);
    pmu_switch(cpu, TAILQ_FIRST(&cpu->runnable));
}

static void dequeue(struct task *task)
{
    if (!task->is_queued)
        return;
    task->is_queued = false;
    TAILQ_REMOVE(&task->cpu->runnable, task, queue);
    pmu_switch(task->cpu, TAILQ_FIRST(&task->cpu->runnable));
}

static bool is_taken(int id)
{
    for (guint i = 0; i < card.scenario.programs->len; i++)
        if (((const struct program *)card.scenario.programs->pdata[i])->pid == id)
            return true;
    return tasks_find(id) != NULL;
}

static struct task *new_task(struct process *process, unsigned index)
{
    int tid = process->program->pid;
    if (index)
        for (tid = card.last_pid + 1; is_taken(tid);)
            tid++;
    if (card.agent && tid < card.last_pid && tid != COMMAND_PID)
        card_fail("process %d starts late, so it needs an id above %d", tid, card.last_pid);
    card.last_pid = MAX(card.last_pid, tid);

    struct task *task = process->tasks[index] = card_allocate(sizeof *task);
    task->tid = tid;
    task->process = process;
    task->plan = &g_array_index(process->program->threads, struct thread_plan, index);
    task->cpu = &card.cpus[task->plan->cpu % card.cpu_count];
    task->is_alive = true;
    events_init_contexts(task->contexts, task, NULL);
    return task;
}

static void bear(struct process *process, unsigned index, struct task *parent)
{
    struct task *task = new_task(process, index);
    g_ptr_array_add(card.tasks, task);
    g_hash_table_insert(card.task_of_tid, GINT_TO_POINTER(task->tid), task);
    if (parent) {
        events_inherit(parent, task);
        records_fork(parent, task);
    }
}

static void wake(struct task *task)
{
    if (!task->plan->sleeps)
        enqueue(task, task->cpu);
}

static void end_task(struct task *task)
{
    dequeue(task);
    records_exit(task);
    task->is_alive = false;
    if (task->tid != task->process->program->pid)
        g_hash_table_remove(card.task_of_tid, GINT_TO_POINTER(task->tid));
}

static struct task *eldest(const struct process *process)
{
    for (guint i = 0; i < process->program->threads->len; i++)
        if (process->tasks[i] && process->tasks[i]->is_alive)
            return process->tasks[i];
    return NULL;
}

void tasks_fork(struct process *process)
{
    struct program *program = process->program;
    memset(process->tasks, 0, program->threads->len * sizeof(struct task *));
    for (guint i = 0; i < program->images->len; i++)
        g_array_index(program->images, struct image, i).is_mapped = false;
    const struct task *parent = tasks_find(program->parent_pid);
    bear(process, 0, parent ? eldest(parent->process) : NULL);
    process->state = PROCESS_FORKED;
}

/* The name is set before anything is mapped, and that is what enables events. */
void tasks_exec(struct process *process)
{
    struct task *task = process->tasks[0];
    process->state = PROCESS_RUNNING;
    process->origin_ns = card.next_change_ns = card.now_ns;
    wake(task);
    events_enable_on_exec(task);
    records_name(task);
}

void tasks_end(struct process *process)
{
    for (guint i = process->program->threads->len; i--;)
        if (process->tasks[i] && process->tasks[i]->is_alive)
            end_task(process->tasks[i]);
    g_hash_table_remove(card.task_of_tid, GINT_TO_POINTER(process->program->pid));
    process->state = PROCESS_ENDED;
}

static bool is_due(uint64_t origin_ns, uint64_t delay_ns)
{
    if (card.now_ns - origin_ns >= delay_ns)
        return true;
    if (delay_ns != UINT64_MAX)
        card.next_change_ns = MIN(card.next_change_ns, origin_ns + delay_ns);
    return false;
}

static void live(struct process *process)
{
    struct program *program = process->program;
    for (guint i = 0; i < program->images->len; i++) {
        const struct image *image = &g_array_index(program->images, struct image, i);
        if (!image->is_mapped && is_due(process->origin_ns, image->loaded_ns) &&
            code_map(program, i))
            records_map(eldest(process), image);
    }
    for (guint i = 0; i < program->threads->len && eldest(process); i++) {
        const struct thread_plan *plan = &g_array_index(program->threads, struct thread_plan, i);
        if (!process->tasks[i] && is_due(process->origin_ns, plan->from_ns)) {
            bear(process, i, eldest(process));
            wake(process->tasks[i]);
        }
    }
    for (guint i = 0; i < program->threads->len; i++) {
        struct task *task = process->tasks[i];
        if (task && task->is_alive && is_due(process->origin_ns, task->plan->until_ns))
            end_task(task);
    }
    if (is_due(process->origin_ns, program->lasts_ns) || !eldest(process))
        tasks_end(process);
}

static bool has_its_file(struct program *program)
{
    g_autofree char *text = NULL;
    size_t size;
    if (!g_file_get_contents(program->awaited_file, &text, &size, NULL))
        return is_due(card.now_ns, CARD_TICK_NS);
    g_string_append_len(program->environment, text, (gssize)size);
    return true;
}

/* The command is started by the agent, and its children count their time from then. */
static bool is_time_to_start(const struct process *process)
{
    const struct process *command = tasks_command();
    if (process->state != PROCESS_UNBORN || process == command)
        return false;
    if (process->program->awaited_file)
        return has_its_file(process->program);
    if (process->program->parent_pid != COMMAND_PID)
        return is_due(card.boot_ns, process->program->starts_ns);
    return command->state == PROCESS_RUNNING &&
           is_due(command->origin_ns, process->program->starts_ns);
}

void tasks_catch_up(void)
{
    while (card.next_change_ns <= card.now_ns) {
        card.next_change_ns = UINT64_MAX;
        for (guint i = 0; i < card.processes->len; i++) {
            struct process *process = card.processes->pdata[i];
            if (is_time_to_start(process)) {
                tasks_fork(process);
                tasks_exec(process);
            }
            if (process->state == PROCESS_RUNNING)
                live(process);
        }
    }
}

/* It changes places with a thread of its own process, so that a full card stays full. */
static void migrate(struct task *task)
{
    struct cpu *from = task->cpu, *to = &card.cpus[(int)(card_random() * card.cpu_count)];
    struct task *other = to->current;
    if (to == from)
        return;
    dequeue(task);
    if (other && other->process == task->process) {
        dequeue(other);
        enqueue(other, from);
    }
    enqueue(task, to);
}

void tasks_tick(void)
{
    for (guint i = 0; i < card.tasks->len; i++) {
        struct task *task = card.tasks->pdata[i];
        uint64_t mean_ns = task->process->program->migration_ns;
        if (task->is_queued && mean_ns && card_random() * (double)mean_ns < CARD_TICK_NS)
            migrate(task);
    }
    for (struct cpu *cpu = card.cpus; cpu < card.cpus + card.cpu_count; cpu++) {
        struct task *task = cpu->current;
        if (task && TAILQ_NEXT(task, queue)) {
            dequeue(task);
            enqueue(task, cpu);
        }
    }
}

static struct process *new_process(struct program *program)
{
    struct process *process = card_allocate(sizeof *process);
    process->program = program;
    process->tasks = card_allocate(program->threads->len * sizeof(struct task *));
    return process;
}

void tasks_boot(void)
{
    GPtrArray *programs = card.scenario.programs;
    g_ptr_array_insert(programs, 1, scenario_sleeper(1, 0, "/init"));
    g_ptr_array_add(programs, scenario_sleeper(AGENT_PID, (int)card.scenario.uid, "/agent"));
    for (guint i = 0; i < programs->len; i++)
        g_ptr_array_add(card.processes, new_process(programs->pdata[i]));
    card.idle = new_task(new_process(scenario_sleeper(0, 0, "swapper")), 0);
    tasks_catch_up();
    card.agent = tasks_find(AGENT_PID);
    card.last_pid = (int)card.scenario.last_pid ?: card.last_pid;
}
