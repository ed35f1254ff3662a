/* What another tool's event is: its source, its scope and what can cause it. */
#pragma once

#include "events_knc/event.h"

/* By a KNC, generic or vendor's name, with or without perf's PMU and modifiers. NULL if unknown. */
struct event *meaning_of_name(const char *name);

/* By perf_event_attr's type and config: a generic event or, on a card, one of its own. */
struct event *meaning_of_code(bool is_knc, uint32_t type, uint64_t config);
