#include "host/stat/terms.h"

static void term_free(struct term *term)
{
    event_free(term->event);
    formula_free(term->formula);
    formula_free(term->threshold);
    g_free(term->name);
    g_free(term->obstacle);
    g_free(term->text);
    g_free(term);
}

GPtrArray *terms_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)term_free);
}

struct term *terms_add(GPtrArray *terms, enum term_kind kind, const char *name)
{
    struct term *term = g_new0(struct term, 1);
    term->kind = kind;
    term->name = g_strdup(name);
    g_ptr_array_add(terms, term);
    return term;
}

char *term_spelling(const char *name)
{
    return g_strcanon(g_strdup(name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

static char folded(char letter)
{
    return g_ascii_isalnum(letter) ? g_ascii_tolower(letter) : '_';
}

bool term_names_match(const char *left, const char *right)
{
    for (; *left && *right; left++, right++)
        if (folded(*left) != folded(*right))
            return false;
    return *left == *right;
}

int terms_find(const GPtrArray *terms, const char *name)
{
    for (guint i = 0; i < terms->len; i++)
        if (term_names_match(term_at(terms, i)->name, name))
            return (int)i;
    return NO_TERM;
}

struct formula *terms_read_formula(const GPtrArray *terms, const char *text, GError **error)
{
    g_autofree const char **names = g_new0(const char *, terms->len + 1);
    for (guint i = 0; i < terms->len; i++)
        names[i] = term_at(terms, i)->name;
    return formula_new(text, names, error);
}

const struct term *terms_missing(const GPtrArray *terms, const struct term *term)
{
    for (guint i = 0; !term->obstacle && i < terms->len; i++)
        if (term->needs[i] && term_at(terms, i)->obstacle)
            return term_at(terms, i);
    return term->obstacle ? term : NULL;
}
