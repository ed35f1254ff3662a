/* The KNC events that the model can count. Arrays hold struct event and own it. */
#pragma once

#include "events_knc/event.h"
#include "mic_agent/model/counts.h"

/* As events_select, with the model's own default and periods. It refuses what is not modelled. */
GPtrArray *model_events_select(const char *names, const char *group, GError **error);

/* As events_list. */
GPtrArray *model_events_list(const char *search, GError **error);

/* For an event from one of those. */
enum model_count model_event_count(const struct event *event);
