/* Source text, read when a report is made. A capture names the files but is not trusted, so
 * nothing outside the source folders is ever read. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "host/base/cleanup.h"

struct sources;

/* The current directory is a source folder too, unless it is the root. `folders` may be NULL. */
struct sources *sources_new(char *const *folders, uint64_t recorded_us, GError **error);
void sources_free(struct sources *sources);
DEFINE_AUTO(sources)

/* A line, which `sources` owns, and whether its file is newer than the capture. NULL if it is in
 * no source folder. */
const char *sources_line(struct sources *sources, const char *path, unsigned line, bool *is_newer);

/* A line as it stands after its place: "  x = a[i];", with a mark if the file is newer than the
 * capture. NULL if it is in no source folder. Free with g_free. */
char *sources_quote(struct sources *sources, const char *path, unsigned line);
