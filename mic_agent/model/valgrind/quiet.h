/* Keeps Valgrind out of the program's sight: no variables, preloaded library, messages or core
 * files. It also needs nothing of Valgrind's installation, and reads no debug information. */
#pragma once

#include <stdint.h>

/* Takes Valgrind's library out of the environment that the program is about to see. */
void quiet_restore_environment(void);

/* Valgrind gives a program its path for argv[0]. This puts the name back, if there is room. */
void quiet_restore_name(const char *name);

/* The path for an exec of `path`: /proc/self/exe would be the tool, and stands for the program. */
uint64_t quiet_path_to_run(uint64_t path);
