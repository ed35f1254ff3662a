/* The table of `micprof events`. */
#pragma once

#include "events_knc/event.h"
#include "host/base/table.h"

struct table *event_list_of_model(const char *search, GError **error);

/* `search` is NULL for all of the processor's events. `denial` says why perf events are forbidden,
 * or is NULL. */
struct table *event_list_build(const struct processor *processor, const char *denial,
                               const char *search, GError **error);
