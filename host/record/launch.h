/* Gets the command ready on its machine: its files, folder, environment and streams. */
#pragma once

#include "host/record/origins.h"
#include "host/record/request.h"
#include "host/record/target.h"

/* Does nothing for a request with no command. Adds what it copies to `origins`. */
bool launch_prepare(struct target *target, const struct request *request, struct origins *origins,
                    GError **error);

/* For a command that failed in a private folder: a sentence on the first argument that names a
 * local file which was not copied, or NULL. */
char *launch_suggest_copy(const struct target *target, const struct request *request);

/* Removes the copies. Returns a sentence on what stays because the command wrote it, or NULL. */
char *launch_tidy(struct target *target, const struct request *request, bool is_linked);

/* The command's OpenMP settings, as a command line. The rest of its environment may hold secrets.
 */
char *launch_openmp_settings(const struct request *request);
