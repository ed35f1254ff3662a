/* The file that a recording goes to. An earlier capture of that name is moved aside, never
 * truncated, and nothing older is deleted unless the run succeeds. Any other file is refused. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "host/base/cleanup.h"

struct output {
    int fd;
    char *path;
    char *draft;   /* the file's name until output_publish; NULL for a device or a pipe */
    char *earlier; /* where the earlier file is now, or NULL */
};

/* Proves that the file can be written, before anything runs. */
struct output *output_create(const char *path, GError **error);

/* Removes a file that was never published. */
void output_free(struct output *output);
DEFINE_AUTO(output)

/* Gives the file its name, once the run has begun. */
bool output_publish(struct output *output, GError **error);

/* After a good run, the earlier file becomes PATH.old in place of any other capture. */
void output_settle(struct output *output);
