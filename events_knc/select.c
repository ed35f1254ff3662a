#include "events_knc/select.h"

#include <string.h>

#include "events_knc/groups.h"
#include "events_knc/lookup.h"
#include "events_knc/resolve.h"

enum { EVENT_LIMIT = 128 };

static GPtrArray *new_events(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
}

gboolean events_count_the_same(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    for (unsigned i = 0; i < CORE_TYPE_LIMIT; i++) {
        const struct event_code *x = &a->codes[i], *y = &b->codes[i];
        if (x->available != y->available || x->type != y->type || x->config != y->config ||
            x->config1 != y->config1)
            return false;
    }
    return a->user == b->user && a->kernel == b->kernel;
}

static bool add_events(GPtrArray *events, const struct processor *processor, const char *names,
                       bool sampled, GError **error)
{
    g_auto(GStrv) items = g_strsplit(names, ",", -1);
    for (char **item = items; *item; item++) {
        if (!*g_strstrip(*item))
            continue;
        struct event *event = event_resolve(processor, *item, error);
        if (!event)
            return false;
        event->sampled = sampled;
        if (g_ptr_array_find_with_equal_func(events, event, events_count_the_same, NULL))
            event_free(event);
        else
            g_ptr_array_add(events, event);
        if (events->len > EVENT_LIMIT)
            return event_fail(error, "more than %d events were asked for", EVENT_LIMIT);
    }
    return true;
}

static GPtrArray *select_names(const struct processor *processor, const char *sampled,
                               const char *counted, GError **error)
{
    g_autoptr(GPtrArray) events = new_events();
    if (!add_events(events, processor, sampled, true, error) ||
        (counted && !add_events(events, processor, counted, false, error)))
        return NULL;
    if (events->len == 0)
        return event_fail(error, "the list of events is empty");
    return g_steal_pointer(&events);
}

/* The prefix keeps a member from being taken for another processor's event of the same name. */
static char *with_knc_prefix(const char *names)
{
    if (!names)
        return NULL;
    GString *text = g_string_new(names);
    g_string_replace(text, ",", ",knc::", 0);
    return g_string_free(g_string_prepend(text, "knc::"), false);
}

static GPtrArray *select_group(const struct processor *processor, const struct event_group *group,
                               GError **error)
{
    g_autofree char *sampled = with_knc_prefix(group->sampled);
    g_autofree char *counted = with_knc_prefix(group->counted);
    GPtrArray *events = select_names(processor, sampled, counted, error);
    if (!events)
        g_prefix_error(error, "group '%s': ", group->name);
    return events;
}

GPtrArray *events_select(const struct processor *processor, const char *names, const char *group,
                         GError **error)
{
    if (names && group)
        return event_fail(error, "give either -e or --group, not both");
    if (names)
        return select_names(processor, names, NULL, error);
    if (group) {
        const struct event_group *found = event_group_find(group, error);
        return found ? select_group(processor, found, error) : NULL;
    }
    if (processor_is_knc(processor) && processor->has_pmu)
        return select_group(processor, event_groups(), error);
    g_autofree char *name = event_default_name(processor);
    return select_names(processor, name, NULL, error);
}

GPtrArray *events_list(const struct processor *processor, const char *search, GError **error)
{
    g_autoptr(GPtrArray) events = new_events();
    g_autoptr(GError) reason = NULL;
    struct event *event = search ? event_resolve(processor, search, &reason) : NULL;
    if (event) {
        g_ptr_array_add(events, event);
        return g_steal_pointer(&events);
    }

    g_autoptr(GPtrArray) names = event_names(processor);
    for (unsigned i = 0; i < names->len; i++) {
        event = event_resolve(processor, names->pdata[i], NULL);
        if (event &&
            (!search || strcasestr(event->name, search) || strcasestr(event->description, search)))
            g_ptr_array_add(events, event);
        else
            event_free(event);
    }
    if (search && events->len == 0) {
        g_propagate_error(error, g_steal_pointer(&reason));
        return NULL;
    }
    return g_steal_pointer(&events);
}
