#include "host/analysis/event_list.h"

#include <linux/perf_event.h>

#include "events_knc/groups.h"
#include "events_knc/model_events.h"
#include "events_knc/select.h"

static const char *counters_of(const struct event *event)
{
    static const char *const lists[] = {NULL, "0", "1", "0,1"};
    return lists[event->counters % G_N_ELEMENTS(lists)];
}

static void put_row(const struct processor *processor, const struct event *event,
                    struct table *table)
{
    const struct event_code *code = event->codes;
    while (!code->available && code + 1 < event->codes + processor->core_type_count)
        code++;
    bool is_knc = processor_is_knc(processor);
    TABLE_PUT(table, {{"name", "NAME"}, cell_text(event->name)},
              {{"config", "CONFIG"}, cell_integer(CELL_ADDRESS, code->config, true)},
              {{"counters", is_knc ? "COUNTERS" : NULL}, cell_text(counters_of(event))},
              {{"scope", is_knc ? "SCOPE" : NULL}, cell_text(event_scope_name(event->scope))},
              {{"kind", is_knc ? NULL : "KIND"}, cell_text(event_source_name(event->source))},
              {{"period"}, cell_count(event->default_period)},
              {{"description", "DESCRIPTION", CUT_END}, cell_text(event->description)});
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
                              const char *search)
{
    struct table *table = table_new();
    put_row(processor, &(struct event){0}, table);
    for (guint i = 0; i < events->len; i++) {
        const struct event *event = events->pdata[i];

        /* On a card, perf's generic names only repeat the card's own events. */
        if (search || !processor_is_knc(processor) || event->codes[0].type == PERF_TYPE_RAW)
            put_row(processor, event, table);
    }
    return table;
}

struct table *event_list_of_model(const char *search, GError **error)
{
    g_autoptr(GPtrArray) events = model_events_list(search, error);
    if (!events)
        return NULL;
    struct table *table = tabulate(processor_knc(), events, search);
    table_remark(table, REMARK_HEADING,
                 "The card's events that the model counts. Any of them can be recorded together.");
    return table;
}

struct table *event_list_build(const struct processor *processor, const char *denial,
                               const char *search, GError **error)
{
    g_autoptr(GPtrArray) events = events_list(processor, search, error);
    if (!events)
        return NULL;
    struct table *table = tabulate(processor, events, search);
    if (denial)
        table_remark(table, REMARK_WARNING,
                     "Nothing can be recorded here, and whether there is a PMU is not known: %s.",
                     denial);
    else if (!search)
        describe_choices(processor, table);
    else if (events->len == 1)
        table_remark(table, REMARK_FINDING, "%s",
                     ((const struct event *)events->pdata[0])->description);
    return table;
}
