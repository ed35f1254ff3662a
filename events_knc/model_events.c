#include "events_knc/model_events.h"

#include <linux/perf_event.h>
#include <string.h>

#include "events_knc/lookup.h"
#include "events_knc/resolve.h"
#include "events_knc/select.h"

#define NAME_OF(name) #name,
static const char *const names_of_counts[COUNT_LIMIT] = {MODEL_EVENTS(NAME_OF)};

/* As the card's kernel has them. */
static enum model_count count_of_generic(uint64_t config)
{
    return config == PERF_COUNT_HW_INSTRUCTIONS       ? COUNT_INSTRUCTIONS_EXECUTED
           : config == PERF_COUNT_HW_CACHE_REFERENCES ? COUNT_DATA_READ_OR_WRITE
           : config == PERF_COUNT_HW_CACHE_MISSES     ? COUNT_DATA_READ_MISS_OR_WRITE_MISS
                                                      : COUNT_LIMIT;
}

enum model_count model_event_count(const struct event *event)
{
    const struct event_code *code = &event->codes[0];
    if (code->type == PERF_TYPE_HARDWARE)
        return count_of_generic(code->config);
    for (enum model_count count = 0; code->type == PERF_TYPE_RAW && count < COUNT_LIMIT; count++) {
        struct event *known = event_resolve(processor_knc(), names_of_counts[count], NULL);
        bool is_same = known && known->codes[0].config == code->config;
        event_free(known);
        if (is_same)
            return count;
    }
    return COUNT_LIMIT;
}

/* Programs do far less on the model than on a card, and its samples disturb nothing. */
static uint64_t shorter_period(uint64_t period)
{
    return period <= PERIOD_RARE ? 101 : period <= PERIOD_MISS ? 1009 : 10007;
}

static bool adopt(struct event *event, GError **error)
{
    if (model_event_count(event) == COUNT_LIMIT)
        return event_fail(
            error,
            "the model cannot count %s: it has caches and TLBs, but no pipeline, "
            "clock, vector unit or kernel. `micprof events --on model` lists its events",
            event->name);
    if (event->kernel)
        return event_fail(error, "the model cannot count %s: it does not see the kernel",
                          event->name);
    event->source = SOURCE_MODEL;
    event->scope = SCOPE_THREAD;
    event->exact = true;
    event->default_period = shorter_period(event->default_period);
    return true;
}

static bool refuse_promotions(const char *text, GError **error)
{
    return !text || !strcasestr(text, "promot") ||
           event_fail(error, "the model has no promotions: its misses never overlap, so none can "
                             "be merged with another");
}

GPtrArray *model_events_select(const char *names, const char *group, GError **error)
{
    /* The other two ways for a read to get its line are counted beside the default. */
    static const char usual[] =
        "L2_DATA_READ_MISS_MEM_FILL,L2_DATA_READ_MISS_CACHE_FILL,HWP_L2MISS";
    if (!refuse_promotions(names, error) || !refuse_promotions(group, error))
        return NULL;
    bool is_default = !names && !group;
    g_autoptr(GPtrArray) events =
        events_select(processor_knc(), is_default ? usual : names, group, error);
    for (guint i = 0; events && i < events->len; i++) {
        struct event *event = events->pdata[i];
        if (!adopt(event, error))
            return NULL;
        event->sampled &= !is_default || i == 0;
    }
    return g_steal_pointer(&events);
}

GPtrArray *model_events_list(const char *search, GError **error)
{
    g_autoptr(GPtrArray) events = events_list(processor_knc(), search, error);
    for (guint i = events ? events->len : 0; i-- > 0;) {
        if (adopt(events->pdata[i], events->len == 1 ? error : NULL))
            continue;
        if (events->len == 1)
            return NULL;
        g_ptr_array_remove_index(events, i);
    }
    return g_steal_pointer(&events);
}
