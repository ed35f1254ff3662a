#include "events_knc/event.h"

#include <linux/perf_event.h>
#include <string.h>

#include "events_knc/lookup.h"

struct event *event_new(const char *name, const char *description, enum event_cause cause,
                        uint64_t period)
{
    struct event *event = g_new(struct event, 1);
    *event = (struct event){
        .name = g_strdup(name),
        .description = g_strdup(description),
        .source = SOURCE_PMU,
        .scope = SCOPE_THREAD,
        .cause = cause,
        .default_period = period,
        .user = true,
        .sampled = true,
    };
    return event;
}

void event_free(struct event *event)
{
    if (!event)
        return;
    g_free(event->name);
    g_free(event->description);
    g_free(event);
}

void event_set_raw_code(struct event *event, const struct processor *processor, unsigned core_type,
                        uint64_t config, uint64_t config1)
{
    bool hybrid = processor->core_type_count > 1;
    event->codes[core_type] = (struct event_code){
        .available = true,
        .type = hybrid ? processor->core_types[core_type].perf_type : PERF_TYPE_RAW,
        .config = config,
        .config1 = config1,
    };
}

const struct processor *processor_knc(void)
{
    static const struct processor card = {
        .vendor = "GenuineIntel",
        .family = 11,
        .model = 1,
        .has_pmu = true,
        .core_type_count = 1,
        .core_types = {{"cpu", PERF_TYPE_RAW}},
    };
    return &card;
}

bool processor_is_knc(const struct processor *processor)
{
    const struct processor *card = processor_knc();
    return strcmp(processor->vendor, card->vendor) == 0 && processor->family == card->family &&
           processor->model == card->model;
}

const char *event_source_name(enum event_source source)
{
    static const char *const names[] = {
        [SOURCE_PMU] = "pmu",     [SOURCE_TIMER] = "timer",   [SOURCE_SOFTWARE] = "software",
        [SOURCE_MODEL] = "model", [SOURCE_IMPORT] = "import",
    };
    g_assert(source < G_N_ELEMENTS(names));
    return names[source];
}

const char *event_scope_name(enum event_scope scope)
{
    static const char *const names[] = {
        [SCOPE_THREAD] = "thread", [SCOPE_CORE] = "core", [SCOPE_UNKNOWN] = "unknown"};
    g_assert(scope < G_N_ELEMENTS(names));
    return names[scope];
}

bool event_name_holds(const char *name, const char *words)
{
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    for (char **word = list; *word; word++)
        if (strstr(name, *word))
            return true;
    return false;
}
