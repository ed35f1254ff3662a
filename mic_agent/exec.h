/* Replaces the process with a command, as execvpe does. */
#pragma once

#include <stddef.h>

/* Returns -errno if it fails. May overwrite argv[-1]. */
long exec_command(char **argv, char **environment);

/* A new environment in which each NAME=VALUE of `changes` holds. */
char **exec_environment(char **inherited, char **changes, size_t change_count);
