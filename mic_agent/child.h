/* The launched command. It gets the signals, limits and affinity that the agent started with. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Shields the agent from signals meant for the command. Returns a descriptor that is readable when
 * the command may have ended. */
int child_take_signals(void);

/* Forks a child that waits for child_release. `words` are NUL-terminated, `size` bytes in all.
 * Returns its pid, or -errno. */
int child_fork(char *words, size_t size, char **environment);

/* Lets the child exec. Returns 0 or -errno. */
int child_release(void);

bool child_is_running(void);

/* True, once, when the command has ended. */
bool child_reap(int *wait_status);

/* Passes on a signal that the host got, unless the command has had it already. */
void child_signal(int signal);

/* Ends the command: politely first, if it has begun. */
void child_end(void);
