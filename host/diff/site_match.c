#include "host/diff/site_match.h"

#include "host/base/text.h"
#include "host/diff/routines.h"

/* Routines are paired where such a key is one's alone on each side. NULL is no key. */
typedef char *key_maker(const struct routine *);

static char *by_name_and_home(const struct routine *routine)
{
    return g_strjoin("\n", routine->name ?: "", routine->file ?: routine->image ?: "", NULL);
}

/* The file or the binary was renamed. */
static char *by_name(const struct routine *routine)
{
    if (routine->name)
        return g_strconcat(routine->name, routine->file ? "\nlined" : "", NULL);
    const char *image = routine->image;
    if (!image || *image == '[')
        return NULL;
    const char *version = text_library_suffix(image);
    return g_strdup_printf("\n%.*s", version ? (int)(version - image) : 0, image);
}

/* The function was renamed, or another form of it ran. */
static char *by_first_line(const struct routine *routine)
{
    return routine->file ? g_strdup_printf("%s\n%u", routine->file,
                                           g_array_index(routine->lines, struct line_print, 0).line)
                         : NULL;
}

/* Each key's routine, or NULL where several have it. */
static GHashTable *index_unpaired(const GPtrArray *routines, key_maker *make_key)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < routines->len; i++) {
        struct routine *routine = routines->pdata[i];
        char *key = routine->partner ? NULL : make_key(routine);
        if (key)
            g_hash_table_insert(index, key, g_hash_table_contains(index, key) ? NULL : routine);
    }
    return index;
}

static bool is_same_binary(const struct routine *routine)
{
    return routine->partner && routine->content && routine->content == routine->partner->content;
}

static void pair_lines(struct routine *before, struct routine *after)
{
    uint32_t count = before->lines->len;
    struct line_print *lines = (struct line_print *)before->lines->data;
    if (is_same_binary(before) || strcmp(before->name, after->name) != 0) {
        before->line_partners = g_new(int32_t, count);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t index = routine_find_line(after, lines[i].line);
            bool is_there =
                g_array_index(after->lines, struct line_print, index).line == lines[i].line;
            before->line_partners[i] = is_there ? (int32_t)index : LINE_UNMATCHED;
        }
    } else {
        before->line_partners =
            line_match(lines, count, (struct line_print *)after->lines->data, after->lines->len);
    }
    after->line_partners = g_new(int32_t, after->lines->len);
    for (uint32_t i = 0; i < after->lines->len; i++)
        after->line_partners[i] = LINE_UNMATCHED;
    for (uint32_t i = 0; i < count; i++)
        if (before->line_partners[i] != LINE_UNMATCHED)
            after->line_partners[before->line_partners[i]] = (int32_t)i;
}

static void pair_routines(const GPtrArray *before, const GPtrArray *after, key_maker *make_key)
{
    g_autoptr(GHashTable) olds = index_unpaired(before, make_key);
    g_autoptr(GHashTable) news = index_unpaired(after, make_key);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, olds);
    for (void *key, *value; g_hash_table_iter_next(&iterator, &key, &value);) {
        struct routine *old = value, *new = g_hash_table_lookup(news, key);
        if (!old || !new)
            continue;
        old->partner = new;
        new->partner = old;
        if (old->file && new->file)
            pair_lines(old, new);
    }
}

struct placer {
    struct routines *routines[SIDE_COUNT];
    GArray *positions;
    GHashTable *numbers; /* of the positions, plus 1 */
    GStringChunk *strings;
};

/* Where a site's code is in its own build. */
struct whereabouts {
    const struct routine *routine;
    unsigned line;
};

static unsigned line_in_partner(struct whereabouts own)
{
    const struct routine *routine = own.routine;
    int32_t index = routine->partner && routine->line_partners
                        ? routine->line_partners[routine_find_line(routine, own.line)]
                        : LINE_UNMATCHED;
    return index == LINE_UNMATCHED
               ? 0
               : g_array_index(routine->partner->lines, struct line_print, index).line;
}

static uint32_t place(struct placer *placer, enum side side, struct whereabouts own,
                      const struct spot *spot)
{
    const struct routine *last = side == BEFORE ? own.routine->partner ?: own.routine : own.routine;
    bool is_by_site = !own.line && spot->has_address && is_same_binary(own.routine);
    struct position position = {.is_whole_function = !own.line && !is_by_site};
    position.lines[side] = own.line;
    position.lines[!side] = line_in_partner(own);
    char *key =
        g_strdup_printf("%p %u %u %" G_GUINT64_FORMAT, (const void *)last, position.lines[BEFORE],
                        position.lines[AFTER], is_by_site ? spot->address : 0);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(placer->numbers, key));
    if (!number) {
        position.function =
            last->name ? g_string_chunk_insert_const(placer->strings, last->name) : NULL;
        number = g_array_append_val(placer->positions, position)->len;
    }
    g_hash_table_insert(placer->numbers, key, GUINT_TO_POINTER(number));
    return number - 1;
}

GArray *site_match(struct site_list *lists, unsigned count, GStringChunk *strings)
{
    struct site_list *end = lists + count;
    g_autoptr(GHashTable) unlined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const struct site_list *list = lists; list < end; list++)
        for (guint row = 0; row < list->sites->rows->len; row++)
            routines_note_unlined(unlined, &costs_row(list->sites, row)->spot);

    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct placer placer = {{routines_new(unlined), routines_new(unlined)},
                            g_array_new(false, false, sizeof(struct position)),
                            numbers,
                            strings};
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct whereabouts));
    for (const struct site_list *list = lists; list < end; list++) {
        for (guint row = 0; row < list->sites->rows->len; row++) {
            struct whereabouts own;
            own.routine = routines_add(placer.routines[list->side],
                                       &costs_row(list->sites, row)->spot, &own.line);
            g_array_append_val(found, own);
        }
    }

    const GPtrArray *before = routines_finish(placer.routines[BEFORE]);
    const GPtrArray *after = routines_finish(placer.routines[AFTER]);
    pair_routines(before, after, by_name_and_home);
    pair_routines(before, after, by_name);
    pair_routines(before, after, by_first_line);

    guint next = 0;
    for (struct site_list *list = lists; list < end; list++) {
        list->positions = g_new(uint32_t, list->sites->rows->len + 1);
        for (guint row = 0; row < list->sites->rows->len; row++)
            list->positions[row] =
                place(&placer, list->side, g_array_index(found, struct whereabouts, next++),
                      &costs_row(list->sites, row)->spot);
    }
    routines_free(placer.routines[BEFORE]);
    routines_free(placer.routines[AFTER]);
    return placer.positions;
}
