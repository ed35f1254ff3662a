/* Source text, read when a report is made. A capture names the files but is not trusted, so
 * nothing outside the source folders is ever read. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "host/base/cleanup.h"

struct source_file {
    char **lines;
    unsigned line_count;
    bool is_newer; /* than the capture, so its lines may have moved */
};

struct sources;

/* The current directory is a source folder too. `folders` may be NULL. */
struct sources *sources_new(char *const *folders, uint64_t recorded_us, GError **error);
void sources_free(struct sources *sources);
DEFINE_AUTO(sources)

/* By the path in the debug information. NULL if it is in no source folder. */
const struct source_file *sources_find(struct sources *sources, const char *path);
