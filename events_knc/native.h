/* The model-specific events of processors other than KNC, by name or by raw code. */
#pragma once

#include "events_knc/event.h"
#include "events_knc/spec.h"

struct event *native_lookup(const struct processor *processor, const struct spec *spec,
                            GError **error);

/* Adds a new string for each event. A name may come twice. */
void native_add_names(const struct processor *processor, GPtrArray *names);

/* The name of the processor's memory-fill event, or NULL if none is known. Where core types differ,
 * their events' names joined by '+', which stands for each on its own cores. */
char *native_fill_name(const struct processor *processor);

/* libpfm4's table for the processor, or NULL. It has none for a hybrid. */
const char *native_libpfm_table(const struct processor *processor);
