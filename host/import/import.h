/* Opens any input as a capture: micprof's own, a perf.data, or a table of addresses and counts. */
#pragma once

#include "host/capture/capture.h"

/* `binary` is the program that a table is about, or one that a perf.data sampled. `event` is kept
 * even where a table has more events than a capture can hold. Both may be NULL. An error begins
 * with a path. */
struct capture *import_open(const char *path, const char *binary, const char *event,
                            GError **error);

/* Whether the bytes begin as a capture or a perf.data does. */
bool import_is_recording(const void *bytes, size_t size);
