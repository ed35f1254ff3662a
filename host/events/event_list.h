/* The table of `micprof events`. */
#pragma once

#include "events_knc/event.h"
#include "host/base/table.h"

struct table *event_list_of_model(char *const *names, GError **error);

/* `names` ends in NULL: none for all events, one for a search, or several to compare.
 * `denial` says why perf events are forbidden, or is NULL. */
struct table *event_list_build(const struct processor *processor, const char *denial,
                               char *const *names, GError **error);
