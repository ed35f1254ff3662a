/* Finds the event that one name means on a processor, or words why there is none. */
#pragma once

#include "events_knc/event.h"

struct event *event_resolve(const struct processor *processor, const char *text, GError **error);

/* The name of the event to sample by default on a processor other than a card with a PMU. */
char *event_default_name(const struct processor *processor);

/* The processor's own names, then the generic ones, each once. Not all of them need resolve. */
GPtrArray *event_names(const struct processor *processor);

/* The card's own name for what that counts there, in any mode: L2_READ_MISS for LLC-load-misses or
 * r10cb:k. NULL if there is none, as with a threshold or an edge. */
const char *event_knc_name(const char *text);
