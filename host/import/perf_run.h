/* What the header of a perf.data says of the run: its machine, its command and its events. */
#pragma once

#include "host/capture/run.h"
#include "host/import/perf_file.h"

/* Sets `event_of`, for each attr, to its event in the run. One that only tracks tasks gets
 * WIRE_NONE. */
struct run *perf_run_describe(const struct perf_file *file, int event_of[PERF_ATTR_LIMIT],
                              GError **error);
