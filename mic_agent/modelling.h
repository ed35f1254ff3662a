/* A recording on the model: the command runs under the Valgrind tool, whose processes send what a
 * kernel's rings would hold. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "mic_agent/model/settings.h"

/* Takes a WIRE_MODEL. Returns 0 or an errno. */
int modelling_prepare(const struct model_settings *settings, const char *tool);
bool modelling_is_on(void);

/* In the child: runs the file under the tool, or returns the -errno that execve would have. */
long modelling_exec(const char *file, char **argv, char **environment);

/* Once the command has been forked. Has `epoll_fd` tell when there is something to relay. */
void modelling_start(int epoll_fd);

/* Relays what has come, or as much as the link can take unless it `is_last`. Returns the model's
 * time since the start, in ns. */
uint64_t modelling_relay(bool is_last);
