/* Processors and assertions for the tests of events_knc. */
#pragma once

#include "tests/unit/assertions.h"

#include <linux/perf_event.h>
#include <string.h>

#include "events_knc/select.h"

#define INTEL(family, model)                                                                       \
    (&(struct processor){"GenuineIntel", family, model, true, 1, {{"cpu", 4}}})
#define AMD(family, model)                                                                         \
    (&(struct processor){"AuthenticAMD", family, model, true, 1, {{"cpu", 4}}})
#define HYBRID(model)                                                                              \
    (&(struct processor){"GenuineIntel", 6, model, true, 2, {{"cpu_atom", 10}, {"cpu_core", 4}}})
#define SKYLAKE INTEL(6, 0x5e)
#define NO_PMU (&(struct processor){"GenuineIntel", 6, 0x5e, false, 1, {{"cpu", 4}}})
#define KNC processor_knc()

static inline GPtrArray *must_select(const struct processor *processor, const char *names,
                                     const char *group)
{
    GError *error = NULL;
    GPtrArray *events = events_select(processor, names, group, &error);
    assert_string_equal(error ? error->message : "", "");
    g_assert(events);
    return events;
}

static inline const struct event *event_at(const GPtrArray *events, unsigned index)
{
    g_assert(index < events->len);
    return events->pdata[index];
}

/* The one event of that name, valid until the next call. */
static inline const struct event *one(const struct processor *processor, const char *name)
{
    static GPtrArray *last;
    g_clear_pointer(&last, g_ptr_array_unref);
    last = must_select(processor, name, NULL);
    assert_int_equal(last->len, 1);
    return event_at(last, 0);
}

static inline void assert_code(const struct event *event, unsigned core_type, uint32_t type,
                               uint64_t config)
{
    assert_true(event->codes[core_type].available);
    assert_int_equal(event->codes[core_type].type, type);
    assert_int_equal(event->codes[core_type].config, config);
}

static inline void assert_error_says(const GError *error, const char *words)
{
    g_assert(error);
    assert_int_equal(error->domain, EVENT_ERROR);
    assert_contains(error->message, words);
}

static inline void assert_refused(const struct processor *processor, const char *names,
                                  const char *group, const char *words)
{
    g_autoptr(GError) error = NULL;
    assert_null(events_select(processor, names, group, &error));
    assert_error_says(error, words);
}

/* The event bytes that the card's kernel holds to counter 0. */
static inline bool kernel_holds_to_counter_0(uint64_t config)
{
    unsigned byte = config & 0xff;
    return byte && strchr("\xc3\xc4\xc8\xc9\xca\xcb\xcc\xce\xcf\xd7\xe3\xe6\xe7\xf1\xf2\xf6\xf7\xfc"
                          "\xfd\xfe\xff",
                          (int)byte);
}
