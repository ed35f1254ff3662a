#include "host/import/meaning.h"

#include <linux/perf_event.h>

#include "events_knc/generic.h"
#include "events_knc/knc.h"
#include "events_knc/native.h"

/* A name means much the same wherever it occurs, and these hold nearly all names between them:
 * Sapphire Rapids, Skylake, Haswell, Sandy Bridge, Knights Landing and Zen 3. */
static const struct processor lexicons[] = {
    {"GenuineIntel", 6, 0x8f, true, 1, {{"cpu", PERF_TYPE_RAW}}},
    {"GenuineIntel", 6, 0x55, true, 1, {{"cpu", PERF_TYPE_RAW}}},
    {"GenuineIntel", 6, 0x3f, true, 1, {{"cpu", PERF_TYPE_RAW}}},
    {"GenuineIntel", 6, 0x2d, true, 1, {{"cpu", PERF_TYPE_RAW}}},
    {"GenuineIntel", 6, 0x57, true, 1, {{"cpu", PERF_TYPE_RAW}}},
    {"AuthenticAMD", 0x19, 0x01, true, 1, {{"cpu", PERF_TYPE_RAW}}},
};

/* "cpu_core/NAME,period=5/u", "NAME:ppp" and VTune's "NAME_PS" all become NAME. */
static char *stem_of(const char *name)
{
    const char *start = name;
    if (g_str_has_prefix(name, "cpu") && strchr(name, '/'))
        start = strchr(name, '/') + 1;
    char *stem = g_ascii_strup(start, (gssize)strcspn(start, ":,/"));
    if (g_str_has_suffix(stem, "_PS"))
        stem[strlen(stem) - strlen("_PS")] = '\0';
    return stem;
}

struct event *meaning_of_name(const char *name)
{
    g_autofree char *stem = stem_of(name);
    struct spec spec;
    uint64_t raw_code;
    if (!spec_parse(&spec, stem, NULL) || spec_is_raw(&spec, &raw_code))
        return NULL;
    struct event *event = generic_lookup(&lexicons[0], &spec, NULL);
    if (!event && knc_event_find(spec.name))
        event = knc_lookup(&spec, NULL);
    for (size_t i = 0; !event && i < G_N_ELEMENTS(lexicons); i++)
        event = native_lookup(&lexicons[i], &spec, NULL);
    return event;
}

/* Drops what does not change an event's meaning: a hybrid's PMU, or a card's edge and threshold. */
static uint64_t selecting_bits(uint32_t type, uint64_t config)
{
    return type == PERF_TYPE_RAW ? config & UINT16_MAX : config & PERF_HW_EVENT_MASK;
}

struct event *meaning_of_code(bool is_knc, uint32_t type, uint64_t config)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (type != PERF_TYPE_RAW)
        generic_add_names(names);
    for (const struct knc_event *row = knc_events; is_knc && type == PERF_TYPE_RAW && row->name;
         row++)
        g_ptr_array_add(names, g_strdup(row->name));

    for (guint i = 0; i < names->len; i++) {
        struct spec spec;
        spec_parse(&spec, names->pdata[i], NULL);
        struct event *event =
            type == PERF_TYPE_RAW
                ? knc_lookup(&spec, NULL)
                : generic_lookup(is_knc ? processor_knc() : &lexicons[0], &spec, NULL);
        if (event && event->codes[0].type == type &&
            event->codes[0].config == selecting_bits(type, config))
            return event;
        event_free(event);
    }
    return NULL;
}
