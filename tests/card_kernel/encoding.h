/* Which perf_event_attrs the card accepts, and what they count. Errors are -errno. */
#pragma once

#include "tests/card_kernel/events.h"

/* perf_copy_attr */
long encoding_copy_attr(struct perf_event_attr *from, struct perf_event_attr *to);

/* Fills in the event's kind and constraint from its attr. */
long encoding_identify(struct event *event);
