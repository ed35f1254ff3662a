#include "host/stat/wishes.h"

#include "events_knc/generic.h"
#include "events_knc/groups.h"
#include "events_knc/model_events.h"
#include "events_knc/resolve.h"
#include "events_knc/select.h"
#include "host/base/error.h"

#define WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define JOINTS "-:." /* parts of events' names, and operators too */
#define THREAD_CYCLES "thread_cycles"

enum { NONE = -1, NAME_LIMIT = 64, MOST_JOINTS = 8, OWN_METRIC_LIMIT = 64 };

struct builder {
    const struct wishes *wishes;
    GPtrArray *terms;
    bool is_begun[OWN_METRIC_LIMIT]; /* to catch a circle */
    GHashTable *non_events;          /* looking one up takes milliseconds */
    bool only_looks;                 /* no event or metric may be added */
    GError *error;
};

static int last_term(const struct builder *builder)
{
    return (int)builder->terms->len - 1;
}

static bool has_room(struct builder *builder)
{
    return !builder->error &&
           (builder->terms->len < TERM_LIMIT ||
            error_usage(&builder->error, "more than %d events and metrics are needed", TERM_LIMIT));
}

/* Takes the event over. */
static int add_event(struct builder *builder, struct event *event)
{
    for (guint i = 0; i < builder->terms->len; i++) {
        const struct event *known = term_at(builder->terms, i)->event;
        if (known && events_count_the_same(known, event)) {
            event_free(event);
            return (int)i;
        }
    }
    if (!has_room(builder)) {
        event_free(event);
        return NONE;
    }
    event->sampled = false;
    terms_add(builder->terms, TERM_EVENT, event->name)->event = event;
    return last_term(builder);
}

static GPtrArray *select_events(const struct wishes *wishes, const char *names, GError **error)
{
    return wishes->is_model ? model_events_select(names, NULL, error)
                            : events_select(wishes->processor, names, NULL, error);
}

/* An event that this target lacks, but another would have. */
static int add_absent_event(struct builder *builder, const char *name)
{
    struct processor with_pmu = *builder->wishes->processor;
    with_pmu.has_pmu = true;
    struct event *event = event_resolve(&with_pmu, name, NULL);
    bool is_of_card = !event && !processor_is_knc(&with_pmu);
    if (is_of_card)
        event = event_resolve(processor_knc(), name, NULL);
    bool is_known = event && has_room(builder);
    if (is_known)
        terms_add(builder->terms, TERM_EVENT, event->name)->obstacle =
            g_strdup(builder->wishes->is_model ? "the model does not count it"
                     : is_of_card              ? "only a card and the model count it"
                                               : "this machine has no PMU");
    event_free(event);
    return is_known ? last_term(builder) : NONE;
}

static int find_event(struct builder *builder, const char *name)
{
    /* A word such as "read" is no raw code. */
    if (g_ascii_tolower(name[0]) == 'r' && !g_ascii_isdigit(name[1]) &&
        !name[1 + strspn(name + 1, "abcdefABCDEF" G_CSET_DIGITS)])
        return NONE;
    if (g_hash_table_contains(builder->non_events, name))
        return NONE;
    g_autoptr(GPtrArray) events = select_events(builder->wishes, name, NULL);
    int index = events ? add_event(builder, g_ptr_array_steal_index(events, 0))
                       : add_absent_event(builder, name);
    if (index == NONE)
        g_hash_table_add(builder->non_events, g_strdup(name));
    return index;
}

static int find_name(struct builder *builder, const char *name);

/* The longest name at the start of the text, so that page-faults is no subtraction. */
static int find_longest(struct builder *builder, const char *text, size_t *length)
{
    size_t end = strspn(text, WORD);
    for (int joints = 0; joints < MOST_JOINTS && text[end] && strchr(JOINTS, text[end]); joints++)
        end += 1 + strspn(text + end + 1, WORD);
    for (; end && !builder->error; end--) {
        if (strchr(JOINTS, text[end - 1]) || (text[end] && strchr(WORD, text[end])))
            continue;
        g_autofree char *name = g_strndup(text, end);
        int index = find_name(builder, name);
        if (index != NONE) {
            *length = end;
            return index;
        }
    }
    return NONE;
}

static bool is_constant(const char *word, size_t length)
{
    return strncmp(word, "true", MAX(length, 4)) == 0 ||
           strncmp(word, "false", MAX(length, 5)) == 0;
}

/* Adds what the formula needs, and spells each name as its term's. From an unknown one on, the text
 * is left for the formula's reader to refuse. */
static char *respell(struct builder *builder, const char *text, bool *is_known)
{
    GString *spelled = g_string_new(NULL);
    for (size_t length; *text; text += length) {
        length = strspn(text, WORD) ?: 1;
        bool is_function = text[length + strspn(text + length, " ")] == '(';
        bool is_name = g_ascii_isalpha(*text) && !is_function && !is_constant(text, length);
        int index = is_name && *is_known ? find_longest(builder, text, &length) : NONE;
        *is_known &= !is_name || index != NONE;
        g_autofree char *word = index == NONE ? g_strndup(text, length)
                                              : term_spelling(term_at(builder->terms, index)->name);
        g_string_append(spelled, word);
    }
    return g_string_free(spelled, false);
}

static void depend(struct term *term, const GPtrArray *terms, unsigned index)
{
    const struct term *needed = term_at(terms, index);
    term->needs[index] = true;
    term->divides |= needed->divides;
    for (unsigned i = 0; i < index; i++)
        term->needs[i] |= needed->needs[i];
}

static int add_metric(struct builder *builder, const char *name, const char *text,
                      const struct metric *metric)
{
    bool is_known = strlen(text) <= FORMULA_LENGTH_LIMIT;
    g_autofree char *spelled = respell(builder, text, &is_known);
    if ((builder->only_looks && !is_known) || !has_room(builder))
        return NONE;
    GPtrArray *terms = builder->terms;
    struct formula *formula = terms_read_formula(terms, spelled, &builder->error);
    if (!formula) {
        g_prefix_error(&builder->error, "--metric %s: ", name);
        return NONE;
    }
    struct term *term = terms_add(terms, TERM_METRIC, name);
    term->metric = metric;
    term->text = g_strstrip(g_strdup(text));
    term->formula = formula;
    term->divides = strchr(text, '/');
    for (int i = 0; i < last_term(builder); i++)
        if (formula_uses(formula, i))
            depend(term, terms, i);
    if (metric && metric->threshold)
        term->threshold = terms_read_formula(terms, metric->threshold, NULL);
    return last_term(builder);
}

static char *name_in(const char *definition)
{
    return g_strstrip(g_strndup(definition, strcspn(definition, "=")));
}

static int find_own_metric(struct builder *builder, const char *name)
{
    char *const *metrics = builder->wishes->metrics;
    g_autofree char *wanted = term_spelling(name);
    for (unsigned i = 0; metrics && metrics[i]; i++) {
        const char *sign = strchr(metrics[i], '=');
        g_autofree char *own = name_in(metrics[i]), *spelling = term_spelling(own);
        if (!sign || g_ascii_strcasecmp(spelling, wanted) != 0)
            continue;
        if (builder->is_begun[i]) {
            error_usage(&builder->error, "--metric %s depends on itself", own);
            return NONE;
        }
        builder->is_begun[i] = true;
        return add_metric(builder, own, sign + 1, NULL);
    }
    return NONE;
}

static int add_thread_cycles(struct builder *builder)
{
    bool is_card = processor_is_knc(builder->wishes->processor);
    int cycles = find_name(builder, is_card ? "CPU_CLK_UNHALTED" : "cycles");
    if (cycles == NONE || !has_room(builder))
        return NONE;
    depend(terms_add(builder->terms, TERM_THREAD_CYCLES, THREAD_CYCLES), builder->terms, cycles);
    return last_term(builder);
}

static int find_name(struct builder *builder, const char *name)
{
    const struct processor *processor = builder->wishes->processor;
    int index = terms_find(builder->terms, name);
    if (index == NONE && processor_is_knc(processor) && generic_name_for_knc(name))
        index = terms_find(builder->terms, generic_name_for_knc(name));
    if (index == NONE && !builder->only_looks)
        index = find_own_metric(builder, name);
    if (index != NONE || builder->error)
        return index;
    if (g_ascii_strcasecmp(name, THREAD_CYCLES) == 0)
        return add_thread_cycles(builder);
    g_autofree char *in_user_mode = g_strconcat(name, ":u", NULL);
    if (builder->only_looks)
        return terms_find(builder->terms, in_user_mode);
    const struct metric *metric = metric_find(processor, name);
    if (metric)
        return add_metric(builder, metric->name, metric->formula, metric);

    g_autofree char *with_dashes = g_strdelimit(g_strdup(name), "_", '-');
    index = find_event(builder, name);
    return index == NONE && strchr(name, '_') ? find_event(builder, with_dashes) : index;
}

static void want(const struct builder *builder, int index, enum wish wish)
{
    if (index == NONE)
        return;
    struct term *term = term_at(builder->terms, index);
    term->wish = MAX(term->wish, wish);
}

static void add_named_events(struct builder *builder)
{
    g_autoptr(GPtrArray) events =
        select_events(builder->wishes, builder->wishes->events, &builder->error);
    while (events && events->len)
        want(builder, add_event(builder, g_ptr_array_steal_index(events, 0)), WISH_EVENT);
}

static void add_group(struct builder *builder, const char *name)
{
    const struct processor *processor = builder->wishes->processor;
    bool is_broad =
        !g_ascii_strcasecmp(name, METRICS_DEFAULT) || !g_ascii_strcasecmp(name, METRICS_ALL);
    const struct event_group *group = is_broad ? NULL : event_group_find(name, &builder->error);
    if (builder->error)
        return;
    bool has_members = group && processor_is_knc(processor);
    g_autofree char *list =
        has_members ? g_strjoin(",", group->sampled, group->counted, NULL) : g_strdup("");
    g_auto(GStrv) members = g_strsplit(list, ",", -1);
    for (char **member = members; *member; member++)
        want(builder, find_name(builder, *member), WISH_GROUP);
    for (const struct metric *metric = metrics_of(processor); metric->name; metric++) {
        if (!metric_is_in(metric, name))
            continue;
        want(builder, find_name(builder, metric->name), is_broad ? WISH_DEFAULT : WISH_GROUP);
        has_members = true;
    }
    if (!has_members)
        error_usage(&builder->error, "the group '%s' is for a card (--on mic0) or the model", name);
}

static void check_definition(struct builder *builder, unsigned index)
{
    char *const *metrics = builder->wishes->metrics;
    g_autofree char *name = name_in(metrics[index]);
    if (!strchr(metrics[index], '='))
        return;
    if (!g_ascii_isalpha(*name) || name[strspn(name, WORD JOINTS)] || strlen(name) > NAME_LIMIT) {
        error_usage(&builder->error,
                    "--metric takes NAME=FORMULA, with a name of up to %d letters, digits and _; "
                    "not '%s'",
                    NAME_LIMIT, metrics[index]);
        return;
    }
    g_autofree char *spelling = term_spelling(name);
    bool is_taken = terms_find(builder->terms, name) != NONE;
    for (unsigned i = 0; i < index; i++) {
        g_autofree char *earlier = name_in(metrics[i]), *other = term_spelling(earlier);
        is_taken |= g_ascii_strcasecmp(other, spelling) == 0;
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
        g_autofree char *name = name_in(*metric);
        int index = builder->error ? NONE : find_name(builder, name);
        if (index == NONE && !builder->error)
            error_usage(&builder->error,
                        "--metric takes NAME=FORMULA, or a metric that `micprof stat --list` "
                        "names; not '%s'",
                        name);
        want(builder, index, WISH_METRIC);
    }
}

/* Those of the table that need nothing but the events that were named. */
static void offer_metrics(struct builder *builder)
{
    builder->only_looks = true;
    for (const struct metric *metric = metrics_of(builder->wishes->processor); metric->name;
         metric++)
        if (terms_find(builder->terms, metric->name) == NONE)
            add_metric(builder, metric->name, metric->formula, metric);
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

    bool is_replaced = wishes->events || (wishes->metrics && wishes->replace_default);
    g_auto(GStrv) groups = g_strsplit(wishes->groups
                                          ?: is_replaced ? ""
                                                         : METRICS_DEFAULT,
                                      ",", -1);
    for (char **group = groups; *group && !builder.error; group++)
        add_group(&builder, g_strstrip(*group));
    add_named_metrics(&builder);
    if (wishes->events && !builder.error)
        offer_metrics(&builder);
    if (!builder.error)
        return g_steal_pointer(&terms);
    g_propagate_error(error, builder.error);
    return NULL;
}
