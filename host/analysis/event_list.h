/* The table of `micprof events`. */
#pragma once

#include "events_knc/event.h"
#include "host/base/table.h"

/* `search` is NULL for all of the processor's events. */
struct table *event_list_build(const struct processor *processor, const char *search,
                               GError **error);
