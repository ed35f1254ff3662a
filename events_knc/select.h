/* Turns what the user asked for into events. Arrays hold struct event and own it. */
#pragma once

#include "events_knc/event.h"

/* Events by a comma-separated list of names, by a group's name, or, with both NULL, the
 * processor's default. The first event is always a sampled one. */
GPtrArray *events_select(const struct processor *processor, const char *names, const char *group,
                         GError **error);

/* The events that the processor can count: its own, then perf's generic ones. With `search`, the
 * one of that name, or else those whose name or description holds it; an error with the nearest
 * names if there is none. */
GPtrArray *events_list(const struct processor *processor, const char *search, GError **error);

/* Whether two of struct event have the same codes and modes. */
gboolean events_count_the_same(const void *left, const void *right);
