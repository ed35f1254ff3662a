#include "host/stat/builder.h"

#include "events_knc/generic.h"
#include "events_knc/model_events.h"
#include "events_knc/resolve.h"
#include "events_knc/select.h"
#include "host/base/error.h"

#define THREAD_CYCLES "thread_cycles"

enum { MOST_JOINTS = 8 };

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

int builder_add_event(struct builder *builder, struct event *event)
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
        return NO_TERM;
    }
    event->sampled = false;
    terms_add(builder->terms, TERM_EVENT, event->name)->event = event;
    return last_term(builder);
}

GPtrArray *builder_select_events(const struct wishes *wishes, const char *names, GError **error)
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
    return is_known ? last_term(builder) : NO_TERM;
}

static int find_event(struct builder *builder, const char *name)
{
    /* A word such as "read" is no raw code. */
    if (g_ascii_tolower(name[0]) == 'r' && !g_ascii_isdigit(name[1]) &&
        !name[1 + strspn(name + 1, "abcdefABCDEF" G_CSET_DIGITS)])
        return NO_TERM;
    if (g_hash_table_contains(builder->non_events, name))
        return NO_TERM;
    g_autoptr(GPtrArray) events = builder_select_events(builder->wishes, name, NULL);
    int index = events ? builder_add_event(builder, g_ptr_array_steal_index(events, 0))
                       : add_absent_event(builder, name);
    if (index == NO_TERM)
        g_hash_table_add(builder->non_events, g_strdup(name));
    return index;
}

/* NOLINTBEGIN(misc-no-recursion): a formula needs others, each of which is entered once */

/* The longest name at the start of the text, so that page-faults is no subtraction. */
static int find_longest(struct builder *builder, const char *text, size_t *length)
{
    size_t end = strspn(text, NAME_LETTERS);
    for (int joints = 0; joints < MOST_JOINTS && text[end] && strchr(NAME_JOINTS, text[end]);
         joints++)
        end += 1 + strspn(text + end + 1, NAME_LETTERS);
    for (; end && !builder->error; end--) {
        if (strchr(NAME_JOINTS, text[end - 1]) || (text[end] && strchr(NAME_LETTERS, text[end])))
            continue;
        g_autofree char *name = g_strndup(text, end);
        int index = builder_find(builder, name);
        if (index != NO_TERM) {
            *length = end;
            return index;
        }
    }
    return NO_TERM;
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
        length = strspn(text, NAME_LETTERS) ?: 1;
        bool is_function = text[length + strspn(text + length, " ")] == '(';
        bool is_name = g_ascii_isalpha(*text) && !is_function && !is_constant(text, length);
        int index = is_name && *is_known ? find_longest(builder, text, &length) : NO_TERM;
        *is_known &= !is_name || index != NO_TERM;
        g_autofree char *word = index == NO_TERM
                                    ? g_strndup(text, length)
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

int builder_add_metric(struct builder *builder, const char *name, const char *text,
                       const struct metric *metric)
{
    bool is_known = strlen(text) <= FORMULA_LENGTH_LIMIT;
    g_autofree char *spelled = respell(builder, text, &is_known);
    if ((builder->only_looks && !is_known) || !has_room(builder))
        return NO_TERM;
    GPtrArray *terms = builder->terms;
    struct formula *formula = terms_read_formula(terms, spelled, &builder->error);
    if (!formula) {
        g_prefix_error(&builder->error, "--metric %s: ", name);
        return NO_TERM;
    }
    struct term *term = terms_add(terms, TERM_METRIC, name);
    term->metric = metric;
    if (metric && metric->is_unmodelled && builder->wishes->is_model)
        term->obstacle = g_strdup("the model has no such thing");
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

char *builder_name_in(const char *definition)
{
    return g_strstrip(g_strndup(definition, strcspn(definition, "=")));
}

static int find_own_metric(struct builder *builder, const char *name)
{
    char *const *metrics = builder->wishes->metrics;
    g_autofree char *wanted = term_spelling(name);
    for (unsigned i = 0; metrics && metrics[i]; i++) {
        const char *sign = strchr(metrics[i], '=');
        g_autofree char *own = builder_name_in(metrics[i]), *spelling = term_spelling(own);
        if (!sign || g_ascii_strcasecmp(spelling, wanted) != 0)
            continue;
        if (builder->is_begun[i]) {
            error_usage(&builder->error, "--metric %s depends on itself", own);
            return NO_TERM;
        }
        builder->is_begun[i] = true;
        return builder_add_metric(builder, own, sign + 1, NULL);
    }
    return NO_TERM;
}

static int add_thread_cycles(struct builder *builder)
{
    bool is_card = processor_is_knc(builder->wishes->processor);
    int cycles = builder_find(builder, is_card ? "CPU_CLK_UNHALTED" : "cycles");
    if (cycles == NO_TERM || !has_room(builder))
        return NO_TERM;
    depend(terms_add(builder->terms, TERM_THREAD_CYCLES, THREAD_CYCLES), builder->terms, cycles);
    return last_term(builder);
}

int builder_find(struct builder *builder, const char *name)
{
    const struct processor *processor = builder->wishes->processor;
    int index = terms_find(builder->terms, name);
    if (index == NO_TERM && processor_is_knc(processor) && generic_name_for_knc(name))
        index = terms_find(builder->terms, generic_name_for_knc(name));
    if (index == NO_TERM && !builder->only_looks)
        index = find_own_metric(builder, name);
    if (index != NO_TERM || builder->error)
        return index;
    if (g_ascii_strcasecmp(name, THREAD_CYCLES) == 0)
        return add_thread_cycles(builder);
    g_autofree char *in_user_mode = g_strconcat(name, ":u", NULL);
    if (builder->only_looks)
        return terms_find(builder->terms, in_user_mode);
    const struct metric *metric = metric_find(processor, name);
    if (metric)
        return builder_add_metric(builder, metric->name, metric->formula, metric);

    g_autofree char *with_dashes = g_strdelimit(g_strdup(name), "_", '-');
    index = find_event(builder, name);
    return index == NO_TERM && strchr(name, '_') ? find_event(builder, with_dashes) : index;
}

/* NOLINTEND(misc-no-recursion) */
