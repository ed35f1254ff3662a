/* Encodes a card's own events, by name or by raw code. */
#pragma once

#include "events_knc/knc_table.h"
#include "events_knc/spec.h"

struct event *knc_lookup(const struct spec *spec, GError **error);

/* Gives the event the scope, cause, counters and period of the row. */
void knc_apply_rules(struct event *event, const struct knc_event *row);

/* Whether the event needs counter 0 and the card's kernel does not know it. */
bool knc_kernel_may_misplace(const struct event *event);
