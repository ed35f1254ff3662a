/* What the families of event names (KNC, generic, native) share. Private to events_knc.
 *
 * Each family has a FAMILY_lookup. It gives NULL and sets no error if the name is not its own, and
 * NULL with an error if the name is its own but cannot be used. */
#pragma once

#include "events_knc/event.h"

/* Sets *error and gives NULL, for `return event_fail(error, ...)`. */
#define event_fail(error, ...)                                                                     \
    (g_set_error(error, EVENT_ERROR, EVENT_ERROR_USAGE, __VA_ARGS__), NULL)

/* Primes, for some hundreds to a few thousand samples a second from a thread that the event
 * keeps busy. */
enum {
    PERIOD_RARE = 10007,       /* trips to memory */
    PERIOD_MISS = 100003,      /* first-level misses */
    PERIOD_COMMON = 1000003,   /* accesses, branches */
    PERIOD_CONSTANT = 2000003, /* cycles, instructions */
};

/* A sampled, per-thread PMU event in user mode, with no code yet. Copies the strings. */
struct event *event_new(const char *name, const char *description, enum event_cause cause,
                        uint64_t period);

/* Makes a model-specific code available on the core type of that index. */
void event_set_raw_code(struct event *event, const struct processor *processor, unsigned core_type,
                        uint64_t config, uint64_t config1);
