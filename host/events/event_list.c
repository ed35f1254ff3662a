#include "host/events/event_list.h"

#include <linux/perf_event.h>

#include "events_knc/groups.h"
#include "events_knc/model_events.h"
#include "events_knc/select.h"
#include "host/base/error.h"
#include "host/events/event_detail.h"

static const char *counters_of(const struct event *event)
{
    static const char *const lists[] = {NULL, "0", "1", "0,1"};
    return lists[event->counters % G_N_ELEMENTS(lists)];
}

static void put_row(const struct processor *processor, const struct event *event, bool is_detailed,
                    struct table *table)
{
    const struct event_code *code = event->codes;
    while (!code->available && code + 1 < event->codes + processor->core_type_count)
        code++;
    bool is_knc = processor_is_knc(processor), lists_card = is_knc && !is_detailed;
    TABLE_PUT(table, {{"name", "NAME"}, cell_text(event->name)},
              {{"config", is_knc && is_detailed ? NULL : "CONFIG"},
               cell_integer(CELL_ADDRESS, code->config, true)},
              {{"counters", lists_card ? "COUNTERS" : NULL}, cell_text(counters_of(event))},
              {{"scope", lists_card ? "SCOPE" : NULL}, cell_text(event_scope_name(event->scope))},
              {{"kind", is_knc ? NULL : "KIND"}, cell_text(event_source_name(event->source))},
              {{"period"}, cell_count(event->default_period)},
              {{"description", is_detailed ? NULL : "DESCRIPTION", CUT_END},
               cell_text(event->description)});
    event_detail_put(event, is_knc && is_detailed, table);
    table_end_row(table);
}

static void describe_choices(const struct processor *processor, struct table *table)
{
    g_autoptr(GPtrArray) defaults = events_select(processor, NULL, NULL, NULL);
    const struct event *first = defaults->pdata[0];
    if (!processor_is_knc(processor)) {
        table_remark(table, REMARK_HEADING,
                     "%s By default, record samples %s. For a card's events, add --pmu knc.",
                     processor->has_pmu ? "This machine's events." : "This machine has no PMU.",
                     first->name);
        return;
    }
    table_remark(table, REMARK_HEADING, "Knights Corner's events. By default, record samples %s.",
                 first->name);
    table_remark(table, REMARK_DETAIL, "Groups, for --group:");
    for (const struct event_group *group = event_groups(); group->name; group++)
        table_remark(table, REMARK_DETAIL, "  %-12s %s", group->name, group->description);
}

static struct table *tabulate(const struct processor *processor, const GPtrArray *events,
                              char *const *names)
{
    bool is_detailed = names[0] && (names[1] || events->len == 1);
    struct table *table = table_new();
    table_origin(table, NULL, NULL, true);
    put_row(processor, &(struct event){0}, is_detailed, table);
    for (guint i = 0; i < events->len; i++) {
        const struct event *event = events->pdata[i];

        /* On a card, perf's generic names only repeat the card's own events. */
        if (names[0] || !processor_is_knc(processor) || event->codes[0].type == PERF_TYPE_RAW)
            put_row(processor, event, is_detailed, table);
        if (is_detailed)
            event_detail_describe(processor, event, table);
    }
    return table;
}

/* With no processor, the model's. One name may be a search; of several, each names one event. */
static GPtrArray *find_events(const struct processor *processor, char *const *names, GError **error)
{
    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
    for (char *const *name = names; name == names || (names[0] && *name); name++) {
        GPtrArray *found =
            processor ? events_list(processor, *name, error) : model_events_list(*name, error);
        if (!found)
            return NULL;
        guint count = found->len;
        if (count == 1 &&
            g_ptr_array_find_with_equal_func(events, found->pdata[0], events_count_the_same, NULL))
            g_ptr_array_set_size(found, 0);
        g_ptr_array_extend_and_steal(events, found);
        if (count != 1 && names[0] && names[1]) {
            error_usage(error, "'%s' matches %u events; to compare some, give their whole names",
                        *name, count);
            return NULL;
        }
    }
    return g_steal_pointer(&events);
}

struct table *event_list_of_model(char *const *names, GError **error)
{
    g_autoptr(GPtrArray) events = find_events(NULL, names, error);
    if (!events)
        return NULL;
    struct table *table = tabulate(processor_knc(), events, names);
    table_remark(table, REMARK_HEADING,
                 "The card's events that the model counts. Any of them can be recorded together.");
    table_remark(
        table, REMARK_HEADING,
        "The model has none of the card's errata: it promotes no code read to a data read.");
    return table;
}

struct table *event_list_build(const struct processor *processor, const char *denial,
                               char *const *names, GError **error)
{
    g_autoptr(GPtrArray) events = find_events(processor, names, error);
    if (!events)
        return NULL;
    struct table *table = tabulate(processor, events, names);
    if (denial)
        table_remark(table, REMARK_WARNING,
                     "Nothing can be recorded here, and whether there is a PMU is not known: %s.",
                     denial);
    else if (!names[0])
        describe_choices(processor, table);
    return table;
}
