#include "events_knc/nearest.h"

#include <stdbool.h>
#include <string.h>

enum { SUGGESTION_LIMIT = 3 };

/* A name that holds all that was typed ranks as if one letter were wrong. A name much further off
 * than the best one is noise. */
enum { SHORTEST_PART = 2, PART_DISTANCE = 1, SLACK = 3 };

struct candidate {
    const char *name;
    unsigned distance;
};

static unsigned edit_distance(const char *from, const char *to)
{
    size_t length = strlen(to);
    g_autofree unsigned *row = g_new(unsigned, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *from; from++) {
        unsigned diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            unsigned replace = diagonal + (*from != to[j - 1]);
            unsigned add_or_drop = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replace, add_or_drop);
        }
    }
    return row[length];
}

static char *fold(const char *name)
{
    return g_strdelimit(g_ascii_strdown(name, -1), "-.:", '_');
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return (int)a->distance - (int)b->distance ?: (int)strlen(a->name) - (int)strlen(b->name);
}

char *nearest_hint(const GPtrArray *names, const char *typed)
{
    g_autofree char *wanted = fold(typed);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *name = fold(names->pdata[i]);
        struct candidate candidate = {names->pdata[i], edit_distance(wanted, name)};
        if (strlen(wanted) >= SHORTEST_PART && strstr(name, wanted))
            candidate.distance = MIN(candidate.distance, PART_DISTANCE);
        if (candidate.distance <= strlen(wanted) / 2 + 1)
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);

    const struct candidate *ranked = (const struct candidate *)candidates->data;
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(candidates->len, SUGGESTION_LIMIT); i++)
        if (ranked[i].distance <= ranked[0].distance + SLACK)
            g_string_append_printf(text, "%s%s", i ? ", " : "; nearest: ", ranked[i].name);
    return g_string_free(text, false);
}
