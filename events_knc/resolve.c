#include "events_knc/resolve.h"

#include <linux/perf_event.h>

#include "events_knc/generic.h"
#include "events_knc/knc.h"
#include "events_knc/lookup.h"
#include "events_knc/native.h"
#include "events_knc/nearest.h"

#define TIMER "cpu-clock"

char *event_default_name(const struct processor *processor)
{
    if (!processor->has_pmu)
        return g_strdup(TIMER);
    /* Unlike LLC-load-misses, the kernel has this one for AMD and for models that it does not know.
     */
    return native_fill_name(processor) ?: g_strdup("cache-misses");
}

static void add_knc_names(GPtrArray *names)
{
    for (const struct knc_event *row = knc_events; row->name; row++)
        g_ptr_array_add(names, g_strdup(row->name));
}

/* With `with_knc`, also the KNC names that mean nothing on this processor. */
static GPtrArray *distinct_names(const struct processor *processor, bool with_knc)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    native_add_names(processor, all);
    if (with_knc)
        add_knc_names(all);
    generic_add_names(all);

    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < all->len; i++)
        if (g_hash_table_add(seen, g_ascii_strdown(all->pdata[i], -1)))
            g_ptr_array_add(names, g_steal_pointer(&all->pdata[i]));
    return names;
}

GPtrArray *event_names(const struct processor *processor)
{
    return distinct_names(processor, processor_is_knc(processor));
}

static char *nearest_to(const struct processor *processor, const struct spec *spec)
{
    g_autoptr(GPtrArray) names = distinct_names(processor, true);
    g_autofree char *typed = g_strconcat(spec->name, spec->attributes, NULL);
    return nearest_hint(names, typed);
}

static void *fail_unknown(const struct processor *processor, const struct spec *spec,
                          GError **error)
{
    g_autofree char *nearest = nearest_to(processor, spec);
    bool lacks_table =
        processor->has_pmu && !processor_is_knc(processor) && !native_libpfm_table(processor);
    const char *advice =
        lacks_table ? " (libpfm4 has no names for this processor; give its other events as rNNNN)"
        : *nearest  ? ""
                    : "; `micprof events` lists them";
    return event_fail(error, "unknown event '%s'%s%s", spec->text, nearest, advice);
}

static void *fail_needs_card(const struct processor *processor, const struct knc_event *row,
                             GError **error)
{
    g_autofree char *fill = event_default_name(processor);
    const char *generic = generic_name_for_knc(row->name);
    g_autofree char *advice =
        !processor->has_pmu ? g_strdup("this machine has no PMU, so sample time with -e " TIMER)
        : generic           ? g_strdup_printf("on this processor use -e %s", generic)
                  : g_strdup_printf("on this processor sample memory fills with -e %s", fill);
    return event_fail(
        error, "%s is a Knights Corner event, so the program must run on a card (--on mic0); %s",
        row->name, advice);
}

static bool prefix_fits(const struct processor *processor, const struct spec *spec)
{
    const char *table = processor_is_knc(processor) ? "knc" : native_libpfm_table(processor);
    return !spec->pmu[0] || (table && g_ascii_strcasecmp(spec->pmu, table) == 0);
}

/* A card's own BRANCHES comes before perf's; elsewhere generic names spare us libpfm4. */
static struct event *lookup(const struct processor *processor, const struct spec *spec,
                            GError **error)
{
    bool is_knc = processor_is_knc(processor);
    struct event *event = is_knc ? knc_lookup(spec, error) : NULL;
    if (!event && !*error)
        event = generic_lookup(processor, spec, error);
    if (event || *error || is_knc)
        return event;

    event = native_lookup(processor, spec, error);
    if (*error) {
        g_autofree char *nearest = nearest_to(processor, spec);
        g_autoptr(GError) reason = g_steal_pointer(error);
        return event_fail(error, "%s%s", reason->message, nearest);
    }
    return event;
}

static void apply_modifiers(struct event *event, const struct processor *processor,
                            const struct spec *spec)
{
    g_autofree char *plain = event->name;
    event->name = spec_name_with_modifiers(spec, plain);
    if (spec->user || spec->kernel) {
        event->user = spec->user;
        event->kernel = spec->kernel;
    }
    if (spec->precision && event->source == SOURCE_PMU && !processor_is_knc(processor))
        event->may_be_precise = true;
}

struct event *event_resolve(const struct processor *processor, const char *text, GError **error)
{
    struct spec spec;
    if (!spec_parse(&spec, text, error))
        return NULL;

    GError *refusal = NULL;
    bool fits = prefix_fits(processor, &spec);
    struct event *event = fits ? lookup(processor, &spec, &refusal) : NULL;
    if (refusal) {
        g_propagate_error(error, refusal);
        return NULL;
    }
    if (!event) {
        const struct knc_event *row = knc_event_find(spec.name);
        if (row && !processor_is_knc(processor) && prefix_fits(processor_knc(), &spec))
            return fail_needs_card(processor, row, error);
        if (!fits)
            return event_fail(error, "'%s' is for another processor: this one is not '%s'", text,
                              spec.pmu);
        return fail_unknown(processor, &spec, error);
    }
    if (event->source == SOURCE_PMU && !processor->has_pmu) {
        event_free(event);
        return event_fail(error,
                          "'%s' is a hardware event and this machine has no PMU, as is usual in a "
                          "virtual machine; sample time with -e " TIMER,
                          text);
    }
    apply_modifiers(event, processor, &spec);
    return event;
}

const char *event_knc_name(const char *text)
{
    struct event *event = event_resolve(processor_knc(), text, NULL);
    bool is_plain =
        event && (event->codes[0].type != PERF_TYPE_RAW || event->codes[0].config <= UINT16_MAX);
    const char *name = is_plain ? event->knc_name : NULL;
    event_free(event);
    return name;
}
