#include "host/stat/builder.h"

#include "events_knc/generic.h"
#include "events_knc/model_events.h"
#include "events_knc/nearest.h"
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

/* A metric of the other table: a card's on any other processor, and the reverse. */
static int add_absent_metric(struct builder *builder, const char *name)
{
    bool is_of_card = metrics_of(builder->wishes->processor) != metrics_of(processor_knc());
    const struct metric *metric =
        metric_find(is_of_card ? processor_knc() : &(struct processor){0}, name);
    if (!metric || !has_room(builder))
        return NO_TERM;
    struct term *term = terms_add(builder->terms, TERM_METRIC, metric->name);
    term->metric = metric;
    term->obstacle = g_strdup(is_of_card ? "only a card and the model have it"
                                         : "it is for processors other than a card");
    return last_term(builder);
}

char *builder_hint(const struct builder *builder, const char *typed)
{
    const struct wishes *wishes = builder->wishes;
    g_autoptr(GPtrArray) names = event_names(wishes->processor);
    for (const struct metric *metric = metrics_of(wishes->processor); metric->name; metric++)
        g_ptr_array_add(names, g_strdup(metric->name));
    for (char *const *own = wishes->metrics; own && *own; own++)
        if (strchr(*own, '='))
            g_ptr_array_add(names, builder_name_in(*own));
    for (unsigned i = 0; i < wishes->setting_count; i++)
        g_ptr_array_add(names, g_strdup(wishes->settings[i].name));
    g_ptr_array_add(names, g_strdup("seconds"));
    return nearest_hint(names, typed);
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

/* Of the words and joints at the start of the text, which may be one name or several. */
static size_t joined_length(const char *text)
{
    size_t end = strspn(text, NAME_LETTERS);
    for (int joints = 0; joints < MOST_JOINTS && text[end] && strchr(NAME_JOINTS, text[end]);
         joints++)
        end += 1 + strspn(text + end + 1, NAME_LETTERS);
    bool has_threshold = end > 2 && g_str_has_prefix(text + end - 2, ":c=");
    return has_threshold ? end + 1 + strspn(text + end + 1, G_CSET_DIGITS) : end;
}

/* NOLINTBEGIN(misc-no-recursion): a formula needs others, each of which is entered once */

/* The longest name at the start of the text, so that page-faults is no subtraction. */
static int find_longest(struct builder *builder, const char *text, size_t *length)
{
    for (size_t end = joined_length(text); end && !builder->error; end--) {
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

/* The name is taken to end where a known one is subtracted from it. */
static void refuse_unknown(struct builder *builder, const char *metric, const char *text)
{
    size_t length = 0, end = joined_length(text), rest;
    while (length < end &&
           (text[length] != '-' || find_longest(builder, text + length + 1, &rest) == NO_TERM))
        length++;
    g_autofree char *name = g_strndup(text, length), *hint = builder_hint(builder, name);
    if (!builder->error)
        error_usage(&builder->error, "--metric %s: unknown name '%s'%s", metric, name,
                    *hint ? hint : "; `micprof events` and `micprof stat --list` give the names");
}

/* Adds what the metric's formula needs, and spells each name as its term's. NULL if one is unknown,
 * which is an error unless the builder only looks. */
static char *respell(struct builder *builder, const char *metric, const char *text)
{
    g_autoptr(GString) spelled = g_string_new(NULL);
    for (size_t length; *text; text += length) {
        length = strspn(text, NAME_LETTERS) ?: 1;
        bool is_function = text[length + strspn(text + length, " ")] == '(';
        if (!g_ascii_isalpha(*text) || is_function || is_constant(text, length)) {
            g_string_append_len(spelled, text, (gssize)length);
            continue;
        }
        int index = find_longest(builder, text, &length);
        if (index == NO_TERM) {
            if (!builder->only_looks && !builder->error)
                refuse_unknown(builder, metric, text);
            return NULL;
        }
        g_autofree char *word = term_spelling(term_at(builder->terms, index)->name);
        g_string_append(spelled, word);
    }
    return g_strdup(spelled->str);
}

/* A metric of the table must not take the user's metric or parameter for what it needs. */
static bool is_untainted(struct builder *builder, const char *name, const struct formula *formula)
{
    for (guint i = 0; i < builder->terms->len; i++) {
        const struct term *used = term_at(builder->terms, i);
        bool is_own = used->kind == TERM_PARAMETER || (used->kind == TERM_METRIC && !used->metric);
        if (is_own && formula_uses(formula, i))
            return !builder->only_looks &&
                   error_usage(&builder->error, "%s %s: that name is taken, by what %s needs",
                               used->kind == TERM_PARAMETER ? "--param" : "--metric", used->name,
                               name);
    }
    return true;
}

static struct formula *read_formula(struct builder *builder, const char *name, const char *text)
{
    if (strpbrk(text, "\"'")) {
        error_usage(&builder->error, "--metric %s: a formula has no quotes, but %s has", name,
                    text);
        return NULL;
    }

    /* One that is too long is left for its reader to refuse. */
    g_autofree char *spelled =
        strlen(text) > FORMULA_LENGTH_LIMIT ? g_strdup(text) : respell(builder, name, text);
    if (!spelled || !has_room(builder))
        return NULL;
    struct formula *formula = terms_read_formula(builder->terms, spelled, &builder->error);
    if (!formula)
        g_prefix_error(&builder->error, "--metric %s: ", name);
    return formula;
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
    AUTO(formula) *formula = read_formula(builder, name, text);
    if (!formula || (metric && !is_untainted(builder, name, formula)))
        return NO_TERM;
    GPtrArray *terms = builder->terms;
    struct term *term = terms_add(terms, TERM_METRIC, name);
    term->metric = metric;
    if (metric && metric->is_unmodelled && builder->wishes->is_model)
        term->obstacle = g_strdup("the model has no such thing");
    term->text = g_strstrip(g_strdup(text));
    term->formula = g_steal_pointer(&formula);
    term->divides = strchr(text, '/');
    for (int i = 0; i < last_term(builder); i++)
        if (formula_uses(term->formula, i))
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
    for (unsigned i = 0; metrics && metrics[i]; i++) {
        const char *sign = strchr(metrics[i], '=');
        g_autofree char *own = builder_name_in(metrics[i]);
        if (!sign || !term_names_match(own, name))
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
    if (index == NO_TERM && strchr(name, '_'))
        index = find_event(builder, with_dashes);
    return index == NO_TERM ? add_absent_metric(builder, name) : index;
}

/* NOLINTEND(misc-no-recursion) */
