/* The launched command. It gets the signals, limits and affinity that the agent started with. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "mic_agent/wire.h"

/* Shields the agent from signals meant for the command. Returns a descriptor that is readable when
 * the command may have ended, or when a remote agent gets SIGTERM: child_reap then drops the link.
 */
int child_take_signals(void);

/* Keeps a WIRE_COMMAND, whose words take `size` bytes. */
void child_prepare(const struct wire_command *command, const char *text, size_t size);

/* Forks a child that waits for child_release. Returns its pid, 0 with no command, or -errno. */
int child_fork(char **environment);

/* Lets the child exec. */
bool child_release(struct wire_failed *failure);

bool child_is_running(void);

/* True, once, when the command has ended. */
bool child_reap(int *wait_status);

/* Passes on a signal that the host got, unless the command has had it already. */
void child_signal(int signal);

/* Ends a command that is still running, with all that it has started: politely first. */
void child_end(void);
