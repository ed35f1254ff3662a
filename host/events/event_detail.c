#include "host/events/event_detail.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>

#include "events_knc/knc_meanings.h"
#include "events_knc/knc_table.h"
#include "events_knc/resolve.h"

static const struct knc_meaning *meaning_of(const struct event *event)
{
    return event->knc_name ? knc_meaning_find(event->knc_name) : NULL;
}

void event_detail_put(const struct event *event, bool is_shown, struct table *table)
{
    static const struct column columns[TRAFFIC_COUNT] = {{"demand_reads", "READS"},
                                                         {"software_prefetches", "SW PREFETCH"},
                                                         {"hardware_prefetches", "HW PREFETCH"},
                                                         {"code_fetches", "CODE"},
                                                         {"writes", "WRITES"}};
    const struct knc_meaning *meaning = meaning_of(event);
    for (enum traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++)
        TABLE_PUT(table, {{columns[traffic].key, is_shown ? columns[traffic].title : NULL},
                          cell_text(meaning ? knc_meaning_takes(meaning, traffic) : NULL)});
    TABLE_PUT(table, {{"neighbours"}, cell_text(meaning ? meaning->neighbours : NULL)},
              {{"errata"}, cell_text(meaning ? meaning->errata : NULL)},
              {{"precise"}, cell_flag(event->may_be_precise)});
}

static void describe_on_card(const struct event *event, const struct knc_meaning *meaning,
                             struct table *table)
{
    static const char *const scopes[] = {
        [SCOPE_THREAD] = "for one thread",
        [SCOPE_CORE] = "for the whole core",
        [SCOPE_UNKNOWN] = "for a thread or for its core; nobody has published which"};
    g_autofree char *code = g_strdup_printf("has the code 0x%" PRIx64 ", ", event->codes[0].config);
    bool is_assumed = event->scope != SCOPE_UNKNOWN && !meaning->is_scope_published;
    if (!g_str_has_prefix(event->name, meaning->name) && event->codes[0].type == PERF_TYPE_RAW)
        table_remark(table, REMARK_NOTE, "  Its name is %s.", meaning->name);
    table_remark(table, REMARK_NOTE, "  It %sruns on %s, and %s %s.",
                 event->codes[0].type == PERF_TYPE_RAW ? code : "",
                 event->counters == KNC_COUNTER_0 ? "counter 0 only" : "either counter",
                 is_assumed ? "is taken to count" : "counts", scopes[event->scope]);
    table_remark(table, REMARK_NOTE, "  %s", meaning->neighbours);
    table_remark(table, REMARK_NOTE, "  Errata: %s", meaning->errata ?: "none known.");
}

/* The other unit masks of EVENT.MASK. */
static void describe_other_masks(const struct processor *processor, const struct event *event,
                                 struct table *table)
{
    size_t stem = strcspn(event->name, ".") + 1;
    g_autoptr(GPtrArray) names = event_names(processor);
    g_autoptr(GString) masks = g_string_new(NULL);
    for (guint i = 0; event->name[stem - 1] && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!g_ascii_strncasecmp(name, event->name, stem) && g_ascii_strcasecmp(name, event->name))
            g_string_append_printf(masks, "%s%s", masks->len ? ", " : "", name + stem);
    }
    if (masks->len)
        table_remark(table, REMARK_NOTE, "  Its other unit masks: %s.", masks->str);
}

void event_detail_describe(const struct processor *processor, const struct event *event,
                           struct table *table)
{
    const struct knc_meaning *meaning = meaning_of(event);
    table_remark(table, REMARK_NOTE, "%s: %s%s", event->name, event->description,
                 g_str_has_suffix(event->description, ".") ? "" : ".");
    if (meaning) {
        describe_on_card(event, meaning, table);
    } else if (event->source == SOURCE_PMU && !processor_is_knc(processor)) {
        if (event->may_be_precise)
            table_remark(table, REMARK_NOTE, "  Its samples can be precise.");
        describe_other_masks(processor, event, table);
    }
}
