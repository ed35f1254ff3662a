#include "host/import/sheet_columns.h"

#include "host/base/error.h"
#include "host/import/meaning.h"

enum { SECOND_EXPONENT = 9 };

/* Each list has a '|' around every entry. */
static const char address_titles[] = "|address|addr|code location|instruction address|"
                                     "virtual address|ip|pc|rva|";
static const char assembly_titles[] = "|assembly|disassembly|instruction|asm|";
static const char module_titles[] = "|module|image|binary|dso|";
static const char event_titles[] = "|event|event name|hardware event type|";
static const char sample_titles[] = "|samples|sample count|";
static const char time_titles[] = "|cpu time|effective time|";

/* A title with one of these words is of a place, or of a figure that cannot be added up. */
static const char other_words[] =
    "|source|line|lineno|file|function|symbol|block|address|offset|opcode|bytes|size|length|id|no|"
    "index|row|thread|tid|pid|process|cpu|core|rank|note|notes|comment|date|time|timestamp|period|"
    "per|rate|ratio|cpi|ipc|bound|latency|average|percent|percentage|share|%|";

static const struct {
    const char *titles;
    enum event_cause cause;
} vtune_metrics[] = {
    {"|clockticks|instructions retired|", CAUSE_ANY},
    {"|loads|llc miss count|", CAUSE_READ},
    {"|stores|", CAUSE_WRITE},
};

static bool is_listed(const char *list, const char *lower)
{
    g_autofree char *entry = g_strconcat("|", lower, "|", NULL);
    return strstr(list, entry);
}

static bool has_listed_word(const char *list, const char *lower)
{
    g_auto(GStrv) words = g_strsplit_set(lower, " :()", -1);
    for (char **word = words; *word; word++)
        if (is_listed(list, *word))
            return true;
    return false;
}

/* In lower case, without a comment's mark or the spaces around a colon. */
static char *normalise(const char *title)
{
    g_autofree char *lower = g_ascii_strdown(title + strspn(title, "# "), -1);
    GString *text = g_string_new(lower);
    g_string_replace(text, ": ", ":", 0);
    g_string_replace(text, " :", ":", 0);
    if (g_str_has_suffix(text->str, ":"))
        g_string_truncate(text, text->len - 1);
    return g_string_free(text, false);
}

static char *with_spaces(const char *lower)
{
    return g_strdelimit(g_strdup(lower), "_-", ' ');
}

bool sheet_column_is_address(const char *title)
{
    g_autofree char *lower = normalise(title);
    return is_listed(address_titles, g_strdelimit(lower, "_-", ' '));
}

static bool cut_suffix(char *lower, const char *suffix)
{
    bool has_it = g_str_has_suffix(lower, suffix);
    if (has_it)
        lower[strlen(lower) - strlen(suffix)] = '\0';
    return has_it;
}

/* Cuts off "(millions)" or "[ms]", and gives its power of ten, or -1. */
static int cut_scale(char *lower)
{
    static const char *const scales[] = {"|count|events|", "|k|thousands|", "|m|millions|",
                                         "|b|g|billions|"};
    char *open = strrchr(lower, '(') ?: strrchr(lower, '[');
    if (!open || !strchr(")]", lower[strlen(lower) - 1]))
        return -1;
    g_autofree char *unit = g_strndup(open + 1, strlen(open) - 2);
    int exponent = sheet_time_exponent(unit);
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++)
        if (is_listed(scales[i], unit))
            exponent = 3 * (int)i;
    if (exponent >= 0) {
        *open = '\0';
        g_strchomp(lower);
    }
    return exponent;
}

/* VTune puts the event's name after "Hardware Event Count:" or "Hardware Event Sample Count:". */
static const char *skip_prefix(const char *lower, struct sheet_column *column)
{
    column->is_in_samples =
        g_str_has_prefix(lower, "hardware event sample count") || is_listed(sample_titles, lower);
    column->is_declared = column->is_in_samples || g_str_has_prefix(lower, "hardware event count");
    if (!column->is_declared)
        return lower;
    return strchr(lower, ':')      ? strchr(lower, ':') + 1
           : column->is_in_samples ? "samples"
                                   : "count";
}

static void name_event(const char *lower, struct sheet_column *column, GStringChunk *strings)
{
    struct run_event *event = &column->event;
    *event = (struct run_event){.source = SOURCE_IMPORT, .cause = CAUSE_READ, .sampled = true};
    g_autofree char *joined = g_strdelimit(g_strdup(lower), " ", '_');
    struct event *meaning = meaning_of_name(joined);
    column->is_known = meaning;
    for (size_t i = 0; i < G_N_ELEMENTS(vtune_metrics); i++)
        if (is_listed(vtune_metrics[i].titles, lower)) {
            event->cause = vtune_metrics[i].cause;
            column->is_known = true;
        }
    if (meaning) {
        event->source = meaning->source == SOURCE_TIMER ? SOURCE_TIMER : SOURCE_IMPORT;
        event->cause = meaning->cause;
        event->precision = meaning->exact ? PRECISION_EXACT : PRECISION_SKID;
    }

    /* The name must not depend on the table's letter case. */
    g_autofree char *name = g_strdup(lower);
    size_t stem = strcspn(name, ":");
    for (size_t i = 0; strcspn(lower, "_.") < stem && i < stem; i++)
        name[i] = g_ascii_toupper(name[i]);
    bool is_alias = meaning && !name[stem] && !g_str_has_suffix(name, "_PS");
    event->name = g_string_chunk_insert(strings, is_alias ? meaning->name : name);
    event_free(meaning);
}

static void read_title(const char *title, struct sheet_column *column, GStringChunk *strings)
{
    *column = (struct sheet_column){.title = g_string_chunk_insert(strings, title)};
    g_autofree char *lower = normalise(title);
    int exponent = cut_scale(lower);
    column->is_total = !cut_suffix(lower, ":self") && cut_suffix(lower, ":total");
    g_autofree char *words = with_spaces(lower);
    column->is_key = is_listed(module_titles, words) || is_listed(event_titles, words);
    if (sheet_column_is_address(title)) {
        column->role = COLUMN_ADDRESS;
    } else if (is_listed(assembly_titles, words)) {
        column->role = COLUMN_ASSEMBLY;
    } else if (is_listed(time_titles, words)) {
        column->role = COLUMN_EVENTS;
        column->is_declared = column->is_known = true;
        column->event = (struct run_event){*words == 'c' ? "CPU Time" : "Effective Time",
                                           SOURCE_TIMER, .sampled = true};
        exponent = exponent < 0 ? SECOND_EXPONENT : exponent;
    } else if (*lower && !is_listed(module_titles, words)) {
        name_event(skip_prefix(lower, column), column, strings);
        column->is_declared |= column->is_known;
        if (*column->event.name && (column->is_declared || !has_listed_word(other_words, words)))
            column->role = COLUMN_EVENTS;
    }
    if (column->is_in_samples && column->event.source == SOURCE_TIMER)
        column->event.source = SOURCE_IMPORT;
    column->style = (struct number_style){.exponent = MAX(exponent, 0),
                                          .is_time = column->event.source == SOURCE_TIMER};
}

static bool is_twin(const struct sheet_column *a, const struct sheet_column *b)
{
    return a->role == b->role &&
           (a->role == COLUMN_ADDRESS ||
            (a->role == COLUMN_EVENTS && a->is_in_samples == b->is_in_samples &&
             strcmp(a->event.name, b->event.name) == 0));
}

/* :Total has what callees took as well, so :Self is the one to read. */
static bool drop_twins(struct sheet_column *columns, uint32_t count, GError **error)
{
    for (struct sheet_column *a = columns; a < columns + count; a++)
        for (struct sheet_column *b = columns; b < a; b++) {
            if (!is_twin(a, b))
                continue;
            if (a->is_total == b->is_total)
                return error_fail(error, "columns %td and %td both hold %.80s; keep one",
                                  b - columns + 1, a - columns + 1,
                                  a->role == COLUMN_ADDRESS ? "addresses" : a->event.name);
            (a->is_total ? a : b)->role = COLUMN_OTHER;
        }
    return true;
}

/* A column of samples goes with the event that it names or, if it names none, with the only one.
 * With no event to go with, it is one itself. */
static void pair_samples(struct sheet_column *columns, uint32_t count, struct sheet_column *samples)
{
    bool is_nameless = strcmp(samples->event.name, "samples") == 0;
    struct sheet_column *partner = NULL;
    uint32_t partners = 0;
    for (struct sheet_column *column = columns; column < columns + count; column++)
        if (column->role == COLUMN_EVENTS && !column->is_in_samples && !column->is_key &&
            (is_nameless || strcmp(column->event.name, samples->event.name) == 0)) {
            partner = column;
            partners++;
        }
    if (partners)
        samples->role = partners == 1 ? COLUMN_SAMPLES : COLUMN_OTHER;
    if (partners == 1)
        partner->samples = samples;
}

bool sheet_columns_read(const struct sheet_line *header, struct sheet_column *columns,
                        GStringChunk *strings, GError **error)
{
    for (uint32_t i = 0; i < header->count; i++)
        read_title(header->cells[i], &columns[i], strings);
    if (!drop_twins(columns, header->count, error))
        return false;
    for (uint32_t i = 0; i < header->count; i++)
        if (columns[i].role == COLUMN_EVENTS && columns[i].is_in_samples)
            pair_samples(columns, header->count, &columns[i]);
    return true;
}
