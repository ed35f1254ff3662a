#include "host/stat/wishes.h"

#include "events_knc/groups.h"
#include "host/base/error.h"
#include "host/stat/builder.h"

enum { NAME_LIMIT = 64 };

static void want(const struct builder *builder, int index, enum wish wish)
{
    if (index == NO_TERM)
        return;
    struct term *term = term_at(builder->terms, index);
    term->wish = MAX(term->wish, wish);
}

static void add_named_events(struct builder *builder)
{
    g_autoptr(GPtrArray) events =
        builder_select_events(builder->wishes, builder->wishes->events, &builder->error);
    while (events && events->len)
        want(builder, builder_add_event(builder, g_ptr_array_steal_index(events, 0)), WISH_EVENT);
}

static void add_group(struct builder *builder, const char *name)
{
    const struct processor *processor = builder->wishes->processor;
    bool is_broad =
        !g_ascii_strcasecmp(name, METRICS_DEFAULT) || !g_ascii_strcasecmp(name, METRICS_ALL);
    const struct event_group *group = is_broad ? NULL : event_group_find(name, &builder->error);
    if (builder->error) {
        g_autoptr(GError) unknown = g_steal_pointer(&builder->error);
        error_usage(&builder->error, "%s, " METRICS_DEFAULT ", " METRICS_ALL, unknown->message);
        return;
    }
    bool has_members = group && processor_is_knc(processor);
    g_autofree char *list =
        has_members ? g_strjoin(",", group->sampled, group->counted, NULL) : g_strdup("");
    g_auto(GStrv) members = g_strsplit(list, ",", -1);
    for (char **member = members; *member; member++)
        want(builder, builder_find(builder, *member), WISH_GROUP);
    for (const struct metric *metric = metrics_of(processor); metric->name; metric++) {
        if (!metric_is_in(metric, group ? group->name : name))
            continue;
        want(builder, builder_find(builder, metric->name), is_broad ? WISH_DEFAULT : WISH_GROUP);
        has_members = true;
    }
    if (!has_members)
        error_usage(&builder->error, "the group '%s' is for a card (--on mic0) or the model", name);
}

static void add_groups(struct builder *builder, const char *list)
{
    if (!list[strspn(list, ", ")] && !builder->error)
        error_usage(&builder->error, "the list of groups is empty");
    g_auto(GStrv) groups = g_strsplit(list, ",", -1);
    for (char **group = groups; *group && !builder->error; group++)
        if (*g_strstrip(*group))
            add_group(builder, *group);
}

static void check_definition(struct builder *builder, unsigned index)
{
    char *const *metrics = builder->wishes->metrics;
    g_autofree char *name = builder_name_in(metrics[index]);
    if (!strchr(metrics[index], '='))
        return;
    if (!g_ascii_isalpha(*name) || name[strspn(name, NAME_LETTERS NAME_JOINTS)] ||
        strlen(name) > NAME_LIMIT) {
        error_usage(&builder->error,
                    "--metric takes NAME=FORMULA, with a name of up to %d letters, digits and _; "
                    "not '%s'",
                    NAME_LIMIT, metrics[index]);
        return;
    }
    bool is_taken = terms_find(builder->terms, name) != NO_TERM;
    for (unsigned i = 0; i < index; i++) {
        g_autofree char *earlier = builder_name_in(metrics[i]);
        is_taken |= term_names_match(earlier, name);
    }
    if (is_taken)
        error_usage(&builder->error, "--metric %s: that name is taken", name);
}

static void check_definitions(struct builder *builder)
{
    char *const *metrics = builder->wishes->metrics;
    for (unsigned i = 0; metrics && metrics[i] && !builder->error; i++) {
        if (i == OWN_METRIC_LIMIT)
            error_usage(&builder->error, "--metric may be given up to %d times", OWN_METRIC_LIMIT);
        else
            check_definition(builder, i);
    }
}

static void add_named_metrics(struct builder *builder)
{
    for (char *const *metric = builder->wishes->metrics; metric && *metric; metric++) {
        g_autofree char *name = builder_name_in(*metric);
        int index = builder->error ? NO_TERM : builder_find(builder, name);
        g_autofree char *hint =
            index == NO_TERM && !builder->error ? builder_hint(builder, name) : NULL;
        if (hint)
            error_usage(&builder->error,
                        "--metric takes NAME=FORMULA, or a metric that `micprof stat --list` "
                        "names; not '%s'%s",
                        name, hint);
        want(builder, index, WISH_METRIC);
    }
}

/* Those of the table that need nothing but the events that were named. */
static void offer_metrics(struct builder *builder)
{
    builder->only_looks = true;
    for (const struct metric *metric = metrics_of(builder->wishes->processor); metric->name;
         metric++)
        if (terms_find(builder->terms, metric->name) == NO_TERM)
            builder_add_metric(builder, metric->name, metric->formula, metric);
}

static void add_givens(struct builder *builder)
{
    const struct wishes *wishes = builder->wishes;
    struct term *seconds = terms_add(builder->terms, TERM_SECONDS, "seconds");
    seconds->obstacle = wishes->is_model ? g_strdup("the model has no clock") : NULL;
    for (unsigned i = 0; i < wishes->setting_count; i++)
        terms_add(builder->terms, TERM_PARAMETER, wishes->settings[i].name)->value =
            wishes->settings[i].value;
}

GPtrArray *wishes_resolve(const struct wishes *wishes, GError **error)
{
    g_autoptr(GPtrArray) terms = terms_new();
    g_autoptr(GHashTable) non_events = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct builder builder = {wishes, terms, .non_events = non_events};
    add_givens(&builder);
    if (wishes->events)
        add_named_events(&builder);
    check_definitions(&builder);

    if (wishes->groups)
        add_groups(&builder, wishes->groups);
    else if (!wishes->events && !(wishes->metrics && wishes->replace_default))
        add_groups(&builder, METRICS_DEFAULT);
    add_named_metrics(&builder);
    if (wishes->events && !builder.error)
        offer_metrics(&builder);
    if (!builder.error)
        return g_steal_pointer(&terms);
    g_propagate_error(error, builder.error);
    return NULL;
}
