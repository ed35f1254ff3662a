#include <inttypes.h>
#include <sys/stat.h>

#include "tests/card_kernel/nodes.h"
#include "tests/card_kernel/tasks.h"

static const struct image *image_of(const struct task *task, guint index)
{
    return &g_array_index(task->process->program->images, struct image, index);
}

static char state_of(const struct task *task)
{
    return !task->is_alive ? 'Z' : task->is_queued ? 'R' : 'S';
}

static int list_threads(const struct process *process, GString *names)
{
    int count = 0;
    for (guint i = 0; i < process->program->threads->len; i++) {
        const struct task *task = process->tasks[i];
        if (task && tasks_find(task->tid)) {
            count++;
            if (names)
                g_string_append_printf(names, "%d ", task->tid);
        }
    }
    return count;
}

static void write_status(const struct task *task, const char *name, GString *text)
{
    const struct program *program = task->process->program;
    char state = state_of(task);
    g_string_printf(text,
                    "Name:\t%s\nState:\t%c (%s)\nTgid:\t%d\nPid:\t%d\nPPid:\t%d\nTracerPid:\t0\n",
                    name, state,
                    state == 'Z'   ? "zombie"
                    : state == 'R' ? "running"
                                   : "sleeping",
                    program->pid, task->tid, program->parent_pid);
    for (const char *id = "UG"; *id; id++)
        g_string_append_printf(text, "%cid:\t%d\t%d\t%d\t%d\n", *id, program->uid, program->uid,
                               program->uid, program->uid);
    g_string_append_printf(text, "FDSize:\t64\nGroups:\t\nThreads:\t%d\n",
                           list_threads(task->process, NULL));
}

/* It has 44 fields; those that are not scripted are 0. */
static void write_stat(const struct task *task, const char *name, GString *text)
{
    const struct program *program = task->process->program;
    uint64_t born_ns = task->process->origin_ns + task->plan->from_ns;
    g_string_printf(text, "%d (%s) %c %d %d %d 0 -1 0 0 0 0 0 %" PRIu64 " 0 0 0 20 0 %d 0 %" PRIu64,
                    task->tid, name, state_of(task), program->parent_pid, program->pid,
                    program->pid, task->tally.happened[KIND_CLOCK] / CARD_TICK_NS,
                    list_threads(task->process, NULL), born_ns / CARD_TICK_NS);
    g_string_append_printf(text, " 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 17 %d 0 0 0 0 0\n",
                           task->cpu->number);
}

static void write_maps(const struct task *task, GString *text)
{
    for (guint i = 0; task->is_alive && i < task->process->program->images->len; i++) {
        const struct image *image = image_of(task, i);
        struct stat status = {0};
        stat(image->path, &status);
        if (image->is_mapped && image->size)
            g_string_append_printf(
                text, "%08" PRIx64 "-%08" PRIx64 " r-xp %08" PRIx64 " 00:0f %-26lu %s\n",
                image->start, image->start + image->size, image->offset, status.st_ino,
                image->path);
    }
}

static enum node_type find_private(const struct task *task, char **names, struct node *node)
{
    const GString *environment = task->process->program->environment;
    enum node_type type = NODE_FILE;
    if (node_is(names, "maps")) {
        write_maps(task, node->text);
    } else if (node_is(names, "environ")) {
        g_string_append_len(node->text, environment->str, (gssize)environment->len);
    } else if (node_is(names, "exe")) {
        type = task->is_alive ? node_holds(node, NODE_LINK, image_of(task, 0)->path) : NODE_ABSENT;
    } else if (g_str_equal(*names, "root")) {
        g_autofree char *rest = g_strjoinv("/", names + 1);
        g_string_printf(node->text, "/%s", rest);
        type = !task->is_alive ? NODE_ABSENT : *rest ? NODE_REAL : NODE_LINK;
    } else {
        return NODE_UNKNOWN;
    }
    return tasks_may_inspect(task) ? type : NODE_FORBIDDEN;
}

static enum node_type find_in_task(const struct task *task, char **names, struct node *node)
{
    if (!*names)
        return node_holds(node, NODE_FOLDER, "environ status comm cmdline stat maps root exe ");
    g_autofree char *name = tasks_name(task);
    if (node_is(names, "status"))
        write_status(task, name, node->text);
    else if (node_is(names, "stat"))
        write_stat(task, name, node->text);
    else if (node_is(names, "comm"))
        g_string_printf(node->text, "%s\n", name);
    else if (node_is(names, "cmdline"))
        g_string_append_c(g_string_assign(node->text, image_of(task, 0)->path), '\0');
    else
        return find_private(task, names, node);
    return NODE_FILE;
}

static enum node_type find_in_process(const struct task *task, char **names, struct node *node)
{
    if (!task)
        return NODE_ABSENT;
    node->uid = task->process->program->uid;
    if (g_strcmp0(*names, "map_files") == 0) /* from Linux 3.3; the agent has other ways */
        return NODE_ABSENT;
    if (g_strcmp0(*names, "task") != 0)
        return find_in_task(task, names, node);
    if (!names[1]) {
        list_threads(task->process, node->text);
        return NODE_FOLDER;
    }
    const struct task *thread = tasks_find(node_number(names[1], ""));
    return thread && thread->process == task->process ? find_in_task(thread, names + 2, node)
                                                      : NODE_ABSENT;
}

static enum node_type list_processes(struct node *node)
{
    g_string_assign(node->text, "self loadavg modules sys ");
    for (guint i = 0; i < card.processes->len; i++) {
        int pid = ((const struct process *)card.processes->pdata[i])->program->pid;
        if (tasks_find(pid))
            g_string_append_printf(node->text, "%d ", pid);
    }
    return NODE_FOLDER;
}

enum node_type procfs_find(char **names, struct node *node)
{
    if (!*names)
        return list_processes(node);
    int tid = g_str_equal(*names, "self") ? AGENT_PID : node_number(*names, "");
    if (tid >= 0)
        return find_in_process(tasks_find(tid), names + 1, node);

    const struct scenario *scenario = &card.scenario;
    if (node_is(names, "loadavg"))
        g_string_printf(node->text, "0.00 0.00 0.00 1/%u %d\n", g_hash_table_size(card.task_of_tid),
                        card.last_pid);
    else if (node_is(names, "sys/kernel/perf_event_paranoid"))
        g_string_printf(node->text, "%.0f\n", scenario->paranoid);
    else if (node_is(names, "sys/kernel/perf_event_mlock_kb"))
        g_string_printf(node->text, "%.0f\n", scenario->mlock_kb);
    else if (node_is(names, "sys/kernel/perf_event_max_sample_rate"))
        g_string_printf(node->text, "%.0f\n", scenario->max_sample_rate);
    else if (node_is(names, "sys/kernel/pid_max"))
        g_string_printf(node->text, "%d\n", MAX(32768, 1024 * card.cpu_count));
    else if (!node_is(names, "modules"))
        return NODE_UNKNOWN;
    return NODE_FILE;
}
