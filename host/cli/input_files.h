/* Turns the names of inputs into one capture. */
#pragma once

#include "host/capture/capture.h"

#define DEFAULT_CAPTURE "micprof.data"

struct input_files {
    const char *const *paths;
    unsigned count;             /* 0 for the default */
    const char *binary, *event; /* as for import_open */
};

/* Several are merged. A name that ranks wrote in place of stands for the last such job's captures.
 * What was left out, and why, is in the run's notices. */
struct capture *input_files_open(struct input_files files, GError **error);

/* Whether input_files_open has read the file at this path, by whichever name. */
bool input_was_loaded(const char *path);
