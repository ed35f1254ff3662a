#include "host/diff/routines.h"

#include "host/base/order.h"
#include "host/base/text.h"
#include "host/capture/frames.h"

struct routines {
    GHashTable *unlined;
    GPtrArray *all;
    GHashTable *by_key;
    struct numbering contents;  /* uint64_t, by image */
    struct numbering functions; /* a struct spot in each, by its image's content and its address */
    GStringChunk *strings;
};

static void routine_free(void *data)
{
    struct routine *routine = data;
    g_array_unref(routine->lines);
    g_free(routine->line_partners);
    g_free(routine);
}

struct routines *routines_new(GHashTable *unlined)
{
    struct routines *routines = g_new(struct routines, 1);
    *routines =
        (struct routines){.unlined = unlined,
                          .all = g_ptr_array_new_with_free_func(routine_free),
                          .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          .strings = g_string_chunk_new(1 << 12)};
    numbering_init(&routines->contents, sizeof(uint64_t));
    numbering_init(&routines->functions, sizeof(struct spot));
    return routines;
}

void routines_free(struct routines *routines)
{
    g_ptr_array_unref(routines->all);
    g_hash_table_unref(routines->by_key);
    numbering_clear(&routines->contents);
    numbering_clear(&routines->functions);
    g_string_chunk_free(routines->strings);
    g_free(routines);
}

/* Without what the compiler appended, such as ".constprop.0". OpenMP regions are numbered anew when
 * one is added, so their suffixes stay only where no lines tell them apart. Free with g_free. */
static char *stem_of(const char *name, bool has_lines)
{
    const char *suffix = strchr(strrchr(name, ')') ?: name + (*name == '.'), '.');
    bool is_region = suffix && (strstr(suffix, "omp") || strstr(suffix, ".par_"));
    if (!suffix)
        return g_strdup(name);
    if (is_region && !has_lines)
        return g_strndup(name, (strstr(suffix, ".cold") ?: strchr(suffix, '\0')) - name);
    return g_strndup(name, suffix - name);
}

void routines_note_unlined(GHashTable *unlined, const struct spot *spot)
{
    const char *name = spot_function_name(spot);
    if (name && spot->has_address && !spot_place(spot).line &&
        !image_function_place(spot->image, spot->function).line)
        g_hash_table_add(unlined, stem_of(name, false));
}

static uint64_t content_of(struct routines *routines, const struct image *image)
{
    uint64_t *content = numbering_at(&routines->contents, (uintptr_t)image);
    if (image && !*content)
        *content = frames_content_key(image_file(image));
    return *content;
}

/* Free with g_free. */
static char *key_of(const char *stem, const char *file, const struct spot *spot)
{
    return g_strjoin("\n", stem ?: "", file ?: "",
                     file ? "" : text_base_name(spot_image_path(spot)) ?: "", NULL);
}

/* NULL where the place is not known. */
static char *lined_stem(struct source_place place, const struct spot *spot)
{
    const char *name = place.inlined ?: spot_function_name(spot);
    return name && place.file && place.line ? stem_of(name, true) : NULL;
}

static const char *keep(struct routines *routines, const char *text)
{
    return text ? g_string_chunk_insert_const(routines->strings, text) : NULL;
}

struct routine *routines_add(struct routines *routines, const struct spot *spot, unsigned *line)
{
    const char *name = spot_function_name(spot);
    g_autofree char *plain = name ? stem_of(name, false) : NULL;
    bool may_have_lines = spot->code && !(plain && g_hash_table_contains(routines->unlined, plain));
    struct source_place place = may_have_lines ? spot_place(spot) : (struct source_place){0};
    g_autofree char *lined = lined_stem(place, spot);
    const char *file = lined ? text_base_name(place.file) : NULL;
    uint64_t content = content_of(routines, spot->image);
    *line = lined ? place.line : 0;

    g_autofree char *key = key_of(lined ?: plain, file, spot);
    struct routine *routine = g_hash_table_lookup(routines->by_key, key);
    if (!routine) {
        routine = g_new(struct routine, 1);
        *routine = (struct routine){keep(routines, lined ?: plain), file,
                                    text_base_name(spot_image_path(spot)), content,
                                    g_array_new(false, false, sizeof(struct line_print))};
        g_ptr_array_add(routines->all, routine);
        g_hash_table_insert(routines->by_key, g_steal_pointer(&key), routine);
    }
    if (routine->content != content)
        routine->content = 0;
    if (lined) {
        g_array_append_val(routine->lines, ((struct line_print){place.line}));
        *(struct spot *)numbering_at(&routines->functions, content + spot->function->start) = *spot;
    }
    return routine;
}

/* Its kind, in which a gather is a load too, and a hash of its mnemonic. */
static uint64_t features_of(struct image *image, const struct insn *insn)
{
    g_autofree char *text = code_format(image, insn);
    text[strcspn(text, " ")] = '\0';
    uint64_t kinds = (insn->kind != SITE_OTHER) << insn->kind |
                     (insn->kind == SITE_GATHER) << SITE_LOAD |
                     (insn->kind == SITE_SCATTER) << SITE_STORE;
    return kinds | 1ULL << (SITE_OTHER + g_str_hash(text) % (64 - SITE_OTHER));
}

static void read_lines(const struct routines *routines, const struct spot *spot)
{
    struct source_place last = {0};
    struct routine *routine = NULL;
    for (const struct insn *insn = spot->code->insns; insn < spot->code->insns + spot->code->count;
         insn++) {
        struct source_place place = image_place_at(spot->image, insn->address);
        if (place.file != last.file || place.inlined != last.inlined || !last.line) {
            g_autofree char *stem = lined_stem(place, spot);
            g_autofree char *key = stem ? key_of(stem, text_base_name(place.file), spot) : NULL;
            routine = key ? g_hash_table_lookup(routines->by_key, key) : NULL;
        }
        last = place;
        if (routine && place.line)
            g_array_append_val(routine->lines,
                               ((struct line_print){place.line, features_of(spot->image, insn)}));
    }
}

static int compare_lines(const void *left, const void *right)
{
    return ORDER(((const struct line_print *)left)->line, ((const struct line_print *)right)->line);
}

static void join_lines(GArray *lines)
{
    g_array_sort(lines, compare_lines);
    struct line_print *prints = (struct line_print *)lines->data;
    guint count = 0;
    for (guint i = 0; i < lines->len; i++) {
        if (count && prints[count - 1].line == prints[i].line)
            prints[count - 1].features |= prints[i].features;
        else
            prints[count++] = prints[i];
    }
    g_array_set_size(lines, count);
}

const GPtrArray *routines_finish(struct routines *routines)
{
    for (uint32_t i = 0; i < routines->functions.count; i++)
        read_lines(routines, numbering_value(&routines->functions, i));
    for (guint i = 0; i < routines->all->len; i++)
        join_lines(((struct routine *)routines->all->pdata[i])->lines);
    return routines->all;
}

uint32_t routine_find_line(const struct routine *routine, unsigned line)
{
    guint index = 0;
    g_array_binary_search(routine->lines, &(struct line_print){line}, compare_lines, &index);
    return index;
}
