#include "tests/card_kernel/command.h"

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/card_kernel/descriptors.h"
#include "tests/card_kernel/tasks.h"

/* What the child tells the agent's kernel. */
static struct notes {
    char path[PATH_MAX];
    struct inheritance inheritance;
    const struct program *variant;
    _Atomic bool has_execed, has_failed;
} * notes;

static pid_t child; /* the real one, until it is reaped */
static bool is_child, was_ended;
static int scripted_status;

bool command_is_caller(void)
{
    return is_child;
}

bool command_is_running(void)
{
    return tasks_command()->state == PROCESS_RUNNING;
}

void command_pass_on_failure(void)
{
    if (is_child)
        notes->has_failed = true;
}

/* A later command plays the same part again. */
long command_fork(void)
{
    if (child || is_child)
        card_fail("a second child is not scripted");
    notes = mmap(NULL, sizeof *notes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    child = notes == MAP_FAILED ? -1 : fork();
    if (child < 0)
        card_fail("cannot fork: %s", g_strerror(errno));
    is_child = child == 0;
    was_ended = false;
    if (is_child)
        return 0;
    tasks_fork(tasks_command());
    return COMMAND_PID;
}

static const struct program *variant_for(char **words)
{
    g_autofree char *line = words ? g_strjoinv(" ", words) : g_strdup("");
    for (guint i = 0; i < card.scenario.variants->len; i++) {
        const struct program *variant = card.scenario.variants->pdata[i];
        if (strstr(line, variant->given))
            return variant;
    }
    return NULL;
}

static void print(const char *text)
{
    const struct descriptor *out = descriptors_find(STDOUT_FILENO);
    if (!out || write(out->real, text, strlen(text)) < 0)
        card_fail("the command cannot print");
}

static void play_variant(struct program *program, const struct program *variant)
{
    program->lasts_ns = variant->lasts_ns;
    program->exit_status = variant->exit_status;
    program->other_spots = variant->other_spots;
    memcpy(g_array_index(program->threads, struct thread_plan, 0).rates,
           g_array_index(variant->threads, struct thread_plan, 0).rates,
           KIND_LIMIT * sizeof(double));
}

long command_exec(const char *path, char **words)
{
    if (!is_child)
        card_fail("an exec by the agent itself is not scripted");
    if (access(path, X_OK) < 0 || !realpath(path, notes->path))
        return -errno;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return -EACCES;
    notes->inheritance = card.own;
    notes->variant = variant_for(words);
    if (notes->variant && notes->variant->output)
        print(notes->variant->output);
    notes->has_execed = true;
    for (guint fd = 0; fd < card.descriptors->len; fd++) {
        const struct descriptor *descriptor = descriptors_find((int)fd);
        if (descriptor && descriptor->type == DESCRIPTOR_REAL)
            close(descriptor->real);
    }
    for (;;)
        pause();
}

static bool child_has_ended(int options)
{
    siginfo_t info = {0};
    return waitid(P_PID, child, &info, WEXITED | WNOWAIT | options) == 0 && info.si_pid;
}

static void end_child(int status)
{
    if (child_has_ended(WNOHANG))
        return;
    was_ended = true;
    scripted_status = status;
    kill(child, SIGKILL);
    child_has_ended(0);
}

void command_watch(void)
{
    if (!child)
        return;
    if (notes->has_failed)
        card_fail("that was in the agent's child");
    struct process *command = tasks_command();
    if (command->state == PROCESS_FORKED && notes->has_execed) {
        g_array_index(command->program->images, struct image, 0).path =
            card_keep(g_strdup(notes->path), g_free);
        if (notes->variant)
            play_variant(command->program, notes->variant);
        card.commands = notes->inheritance;
        tasks_exec(command);
        tasks_catch_up();
    }
    if (command->state == PROCESS_ENDED)
        end_child(W_EXITCODE(command->program->exit_status, 0));
    else if (child_has_ended(WNOHANG))
        tasks_end(command);
}

long command_wait(int pid, int *status, int options)
{
    if (!child || (pid != COMMAND_PID && pid != -1))
        return -ECHILD;
    if (options & ~WNOHANG || (!options && command_is_running()))
        card_fail("this wait4 is not scripted");
    if (!child_has_ended(options))
        return 0;
    command_watch();
    int real_status = 0;
    waitpid(child, &real_status, 0);
    if (status)
        *status = was_ended ? scripted_status : real_status;
    child = 0;
    return COMMAND_PID;
}

long command_peek(int pid, siginfo_t *change, int options)
{
    if (!child || pid != COMMAND_PID)
        return -ECHILD;
    if (options != (WEXITED | WNOHANG | WNOWAIT))
        card_fail("this waitid is not scripted");
    waitid(P_PID, child, change, options);
    if (change->si_pid)
        change->si_pid = COMMAND_PID;
    return 0;
}

static bool is_of_command(const struct program *program)
{
    return program->pid == COMMAND_PID || program->parent_pid == COMMAND_PID;
}

static bool is_fatal(int signal)
{
    static const char harmless[] = {0,       SIGCHLD, SIGCONT, SIGURG, SIGWINCH,
                                    SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU};
    return !memchr(harmless, signal, sizeof harmless);
}

long command_kill(int pid, int signal)
{
    command_watch();
    bool is_found = child && ABS(pid) == COMMAND_PID;
    if (is_found && is_fatal(signal))
        end_child(W_EXITCODE(0, signal));
    for (guint i = 0; i < card.processes->len; i++) {
        struct process *process = card.processes->pdata[i];
        const struct program *program = process->program;
        if (!tasks_find(program->pid) ||
            (pid == -COMMAND_PID ? !is_of_command(program) : program->pid != pid))
            continue;
        if (signal && !is_of_command(program))
            card_fail("the agent sent signal %d to process %d, which it did not start", signal,
                      pid);
        if (is_fatal(signal))
            tasks_end(process);
        is_found = true;
    }
    return is_found ? 0 : -ESRCH;
}

/* The command leads a group or a session if the real child does. Other processes lead their own. */
static long leader_of(int pid, pid_t (*real_leader)(pid_t))
{
    const struct task *task = pid ? tasks_find(pid) : card.agent;
    if (!task && !(child && pid == COMMAND_PID))
        return -ESRCH;
    if (task && !is_of_command(task->process->program))
        return task->process->program->pid;
    return !child || real_leader(child) == child ? COMMAND_PID : AGENT_PID;
}

long command_group(int pid)
{
    return leader_of(pid, getpgid);
}

long command_session(int pid)
{
    return leader_of(pid, getsid);
}
