/* What `micprof events NAME...` says of events beyond the list's one line. */
#pragma once

#include "events_knc/event.h"
#include "host/base/table.h"

/* Adds to the current row what the event takes in; as columns of text too if `is_shown`. Accepts an
 * event with no name. */
void event_detail_put(const struct event *event, bool is_shown, struct table *table);

/* Adds a paragraph about it. */
void event_detail_describe(const struct processor *processor, const struct event *event,
                           struct table *table);
