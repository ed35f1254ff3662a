/* The births, moves and deaths of the scenario's processes and threads. */
#pragma once

#include "tests/card_kernel/card.h"

void tasks_boot(void);

/* Lets all happen that is due, and sets card.next_change_ns. */
void tasks_catch_up(void);

/* At a tick: threads migrate, and those that share a CPU take turns. */
void tasks_tick(void);

/* The launched command's steps. */
struct process *tasks_command(void);
void tasks_fork(struct process *process);
void tasks_exec(struct process *process);
void tasks_end(struct process *process);

/* NULL once it has gone. A main thread stays as a zombie while its process lives. */
struct task *tasks_find(int tid);

/* ptrace_may_access */
bool tasks_may_inspect(const struct task *task);

/* The caller frees it. */
char *tasks_name(const struct task *task);
