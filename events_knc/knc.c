#include "events_knc/knc.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>

#include "events_knc/libpfm.h"
#include "events_knc/lookup.h"

enum {
    CONFIG_EVENT = 0x00ff,
    CONFIG_UNIT = 0xff00,
    CONFIG_ANY_THREAD = 1 << 21,
    UNIT_L2 = 0x1000,
};

/* Event, unit, edge, invert and threshold. The kernel clears the other bits without an error. */
static const uint64_t CONFIG_HONOURED = 0xff84ffff;

/* perf_event_knc.c holds these event bytes to counter 0, whatever the unit. */
static bool kernel_constrains(uint64_t config)
{
    static const uint8_t events[] = {0xc3, 0xc4, 0xc8, 0xc9, 0xca, 0xcb, 0xcc,
                                     0xce, 0xcf, 0xd7, 0xe3, 0xe6, 0xe7, 0xf1,
                                     0xf2, 0xf6, 0xf7, 0xfc, 0xfd, 0xfe, 0xff};
    return memchr(events, (int)(config & CONFIG_EVENT), sizeof events) != NULL;
}

static bool encode(const struct knc_event *row, const char *attributes, uint64_t *config,
                   GError **error)
{
    /* DATA_READ's code is 0, so it yields the bits of the attributes alone. */
    const char *name = row->added_config ? "DATA_READ" : row->name;
    struct libpfm_event encoded;
    if (!libpfm_encode("knc", name, attributes, &encoded, error))
        return false;
    *config = encoded.config | row->added_config;
    return true;
}

void knc_apply_rules(struct event *event, const struct knc_event *row)
{
    event->knc_name = row->name;
    event->scope = row->scope;
    event->cause = row->cause;
    event->counters = row->counters;
    event->default_period = row->period;
}

static struct event *new_from_row(const char *name, const struct knc_event *row)
{
    struct event *event = event_new(name, row->description, row->cause, row->period);
    knc_apply_rules(event, row);
    return event;
}

static struct event *new_from_code(uint64_t config)
{
    g_autofree char *name = g_strdup_printf("r%" PRIx64, config);
    for (const struct knc_event *row = knc_events; row->name; row++) {
        uint64_t known;
        if (encode(row, "", &known, NULL) && known == (config & (CONFIG_UNIT | CONFIG_EVENT)))
            return new_from_row(name, row);
    }
    bool restricted = (config & CONFIG_UNIT) == UNIT_L2 || kernel_constrains(config);
    struct event *event = event_new(name, "An undocumented raw code", CAUSE_ANY, PERIOD_COMMON);
    event->scope = SCOPE_UNKNOWN;
    event->counters = restricted ? KNC_COUNTER_0 : KNC_EITHER_COUNTER;
    return event;
}

static void *fail_any_thread(const struct spec *spec, GError **error)
{
    return event_fail(error,
                      "'%s' asks for any thread of the core, but the card's kernel drops that "
                      "bit and would count one thread; leave it out and report by core",
                      spec->text);
}

static bool check_config(const struct spec *spec, uint64_t config, GError **error)
{
    if (config & CONFIG_ANY_THREAD)
        return fail_any_thread(spec, error);
    if (config & ~CONFIG_HONOURED)
        return event_fail(error, "'%s' sets bits that the card's kernel ignores: 0x%" PRIx64,
                          spec->text, config & ~CONFIG_HONOURED);
    return true;
}

struct event *knc_lookup(const struct spec *spec, GError **error)
{
    const struct knc_event *row = knc_event_find(spec->name);
    uint64_t config;
    if (row) {
        if (!encode(row, spec->attributes, &config, error)) {
            g_prefix_error(error, "cannot use '%s': ", spec->text);
            return NULL;
        }
    } else if (g_str_equal(spec->attributes, ":t") || g_str_equal(spec->attributes, ":t=1")) {
        return fail_any_thread(spec, error);
    } else if (!spec_is_raw(spec, &config) || !spec_check_plain(spec, error)) {
        return NULL;
    }
    if (!check_config(spec, config, error))
        return NULL;

    g_autofree char *name = row ? g_strconcat(row->name, spec->attributes, NULL) : NULL;
    struct event *event = row ? new_from_row(name, row) : new_from_code(config);
    event_set_raw_code(event, processor_knc(), 0, config, 0);
    return event;
}

bool knc_kernel_may_misplace(const struct event *event)
{
    const struct event_code *code = &event->codes[0];
    return event->counters == KNC_COUNTER_0 && code->type == PERF_TYPE_RAW &&
           !kernel_constrains(code->config);
}
