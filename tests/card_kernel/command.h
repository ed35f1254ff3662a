/* The launched command. The fork is real, and the child runs the agent's code up to its exec. From
 * there the scenario plays it, and the child only waits to be ended. Errors are -errno. */
#pragma once

#include <signal.h>

#include "tests/card_kernel/card.h"

long command_fork(void);
long command_exec(const char *path, char **words);

/* Keeps the child and the scenario in step: its exec, and the end of either. */
void command_watch(void);
bool command_is_running(void);

bool command_is_caller(void);
long command_wait(int pid, int *status, int options);
long command_peek(int pid, siginfo_t *change, int options);
long command_kill(int pid, int signal);
long command_group(int pid);
long command_session(int pid);

/* Makes the agent fail too, if this is the child. */
void command_pass_on_failure(void);
