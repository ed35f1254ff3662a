/* perf's generic hardware, cache and software events. */
#pragma once

#include "events_knc/event.h"
#include "events_knc/spec.h"

struct event *generic_lookup(const struct processor *processor, const struct spec *spec,
                             GError **error);

/* Adds a new string for each event. */
void generic_add_names(GPtrArray *names);

/* The generic event that means the same as this KNC event on any processor, or NULL. */
const char *generic_name_for_knc(const char *knc_name);
