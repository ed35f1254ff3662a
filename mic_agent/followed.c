#include "mic_agent/followed.h"

#include "mic_agent/task_set.h"

enum { FRESH_LIMIT = 1 << 16 };

static bool is_filtering;
static struct task_set followed;

/* Taken on since the rings were last read. Their records come in any order, so no birth undoes
 * that. */
static struct task_set is_fresh;
static int fresh[FRESH_LIMIT];
static unsigned fresh_count;

void followed_start_filtering(void)
{
    is_filtering = true;
}

bool followed_filters(void)
{
    return is_filtering;
}

bool followed_has(int pid)
{
    return task_set_has(&followed, pid);
}

void followed_set(int pid, bool is_followed)
{
    task_set_put(&followed, pid, is_followed);
}

void followed_adopt(int pid)
{
    followed_set(pid, true);
    if (is_filtering && fresh_count < FRESH_LIMIT) {
        fresh[fresh_count++] = pid;
        task_set_put(&is_fresh, pid, true);
    }
}

bool followed_note_fork(int pid, int parent_pid)
{
    if (pid == parent_pid || task_set_has(&is_fresh, pid))
        return false;
    if (followed_has(parent_pid) && fresh_count < FRESH_LIMIT) {
        followed_adopt(pid);
        return true;
    }
    followed_set(pid, followed_has(parent_pid));
    return false;
}

void followed_settle(void)
{
    while (fresh_count)
        task_set_put(&is_fresh, fresh[--fresh_count], false);
}
