#include "host/views/annotation.h"

#include <inttypes.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/gathers/findings.h"
#include "host/profile/neighbourhood.h"
#include "host/views/explanation.h"
#include "host/views/listing_view.h"
#include "host/warnings/provenance.h"

enum { SUGGESTIONS = 5, CONTEXT_BEFORE = 10, CONTEXT_AFTER = 4 };

/* How well a name fits: whole; without parameters, scope or region; in part; or not at all. */
enum match { MATCH_NONE, MATCH_PART, MATCH_STEM, MATCH_WHOLE };

static enum match match_name(const char *name, const char *wanted)
{
    if (!name || !strstr(name, wanted))
        return MATCH_NONE;
    for (const char *at = name; (at = strstr(at, wanted)) && *at; at++) {
        const char *end = at + strlen(wanted);
        if (at == name && !*end)
            return MATCH_WHOLE;
        if ((at == name || strchr(": ", at[-1])) && strchr("(<.", *end))
            return MATCH_STEM;
    }
    return MATCH_PART;
}

/* The functions of that name in which kept samples landed, each with its image. */
static GHashTable *find_named(const struct profile *profile, const GArray *located,
                              const char *wanted)
{
    GHashTable *named = g_hash_table_new(NULL, NULL);
    const struct function *last = NULL;
    for (guint i = 0; i < located->len; i++) {
        const struct located_spot *at = &g_array_index(located, struct located_spot, i);
        const struct location_tally *tally = numbering_value(&profile->locations, at->index);
        if (at->spot.function == last || !tally->kept.samples)
            continue;
        last = at->spot.function;
        if (last && image_function_may_hold(last, wanted) &&
            match_name(spot_function_name(&at->spot), wanted) >= MATCH_STEM)
            g_hash_table_insert(named, (void *)at->spot.function, at->spot.image);
    }
    return named;
}

/* Blames only as much as the functions of that name need, where it can. Then `*named` has them, and
 * the figures of other functions mean nothing. */
static struct blame *blame_for_name(const struct profile *profile, const char *wanted,
                                    GHashTable **named)
{
    g_autoptr(GArray) located = blame_locate(profile);
    *named = wanted && blame_is_local(profile) ? find_named(profile, located, wanted) : NULL;
    if (*named && !g_hash_table_size(*named))
        g_clear_pointer(named, g_hash_table_unref);
    if (*named)
        neighbourhood_keep(located, *named);
    return blame_fit_located(profile, located);
}

/* A spot in each function that has any cost, dearest function first. `only` may be NULL. */
static GPtrArray *sampled_functions(const struct listing_view *view, const struct costs *functions,
                                    const struct blame *blame, GHashTable *only)
{
    GPtrArray *spots = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autofree GSList **members = g_new0(GSList *, functions->rows->len + 1);
    for (uint32_t number = blame->spots.all.count; number--;) {
        const struct spot *spot = spots_get(&blame->spots, number);
        uint32_t row = functions->row_of[number];
        if (spot->code && row != NUMBERING_NONE && view->insns->row_of[number] != NUMBERING_NONE &&
            (!only || g_hash_table_contains(only, spot->function)) &&
            g_hash_table_add(seen, (void *)spot->code))
            members[row] = g_slist_prepend(members[row], (void *)spot);
    }
    for (guint row = 0; row < functions->rows->len; row++) {
        for (GSList *member = members[row]; member; member = member->next)
            g_ptr_array_add(spots, member->data);
        g_slist_free(members[row]);
    }
    return spots;
}

static bool fail_to_find(const GPtrArray *functions, const char *wanted, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0, named = 0; i < functions->len && named < SUGGESTIONS; i++)
        if (spot_function_name(functions->pdata[i]))
            g_string_append_printf(names, "%s%s", named++ ? ", " : "; the dearest are ",
                                   spot_function_name(functions->pdata[i]));
    if (!wanted)
        return error_fail(error, "no sample that passes the filters lies in known code");
    bool is_hex = *wanted && !wanted[strspn(wanted, "0123456789abcdef")];
    return error_fail(error, "no function named '%s' has samples%s%s", wanted,
                      is_hex ? " (an address starts with 0x)" : "", names->str);
}

/* A plain name takes in its OpenMP regions and its clones. */
static bool list_functions(const struct listing_view *view, const GPtrArray *functions,
                           const char *wanted, struct table *table, GError **error)
{
    enum match best = MATCH_PART;
    for (guint i = 0; wanted && i < functions->len; i++)
        best =
            MAX(best, MIN(match_name(spot_function_name(functions->pdata[i]), wanted), MATCH_STEM));
    unsigned listed = 0;
    for (guint i = 0; i < functions->len && (wanted || !listed); i++) {
        const struct spot *spot = functions->pdata[i];
        if (wanted && match_name(spot_function_name(spot), wanted) < best)
            continue;
        listing_view_add(view, spot, 0, spot->code->count, table);
        listed++;
    }
    return listed || fail_to_find(functions, wanted, error);
}

/* Images overlap in their addresses, so the one with samples there comes first. */
static bool find_address(const struct costs *insns, uint64_t address, struct spot *found,
                         GError **error)
{
    const struct spot *around = NULL;
    for (int pass = 0; pass < 2 && !around; pass++) {
        for (guint row = 0; row < insns->rows->len && !around; row++) {
            const struct spot *spot = &costs_row(insns, row)->spot;
            if (spot->image && (pass ? image_function_at(spot->image, address) != NULL
                                     : spot->has_address && spot->address == address))
                around = spot;
        }
    }
    const struct function *function = around ? image_function_at(around->image, address) : NULL;
    if (!function)
        return error_fail(error,
                          "0x%" PRIx64 " is not in the code of any sampled image; give an "
                          "address as `report` shows it",
                          address);
    const struct code *code = code_of(around->image, function);
    int64_t index = code_find(code, address);
    if (index < 0)
        return error_fail(error, "no instruction of %s starts at 0x%" PRIx64,
                          text_base_name(around->file->path), address);
    *found = spot_at_insn(*around, code, index);
    return true;
}

static bool explain_address(const struct listing_view *view, const struct blame *blame,
                            const char *text, struct table *table, GError **error)
{
    guint64 address;
    struct spot spot;
    if (!g_ascii_string_to_unsigned(text + 2, 16, 0, G_MAXUINT64, &address, NULL))
        return error_usage(error, "'%s' is no address", text);
    if (!find_address(view->insns, address, &spot, error))
        return false;
    explanation_add(view->profile, blame, &spot, table);
    listing_view_add(view, &spot, spot.index - MIN(spot.index, CONTEXT_BEFORE),
                     MIN(spot.index + 1 + CONTEXT_AFTER, spot.code->count), table);
    return true;
}

struct table *annotation_build(const struct profile *profile, const char *subject,
                               struct sources *sources, GError **error)
{
    bool is_address = annotation_is_of_address(subject);
    g_autoptr(GHashTable) named = NULL;
    AUTO(blame) *blame = blame_for_name(profile, is_address ? NULL : subject, &named);
    AUTO(costs) *insns = costs_group(profile, blame, GROUP_INSN);
    AUTO(table) *table = table_new();
    provenance_describe(profile, table);
    findings_of_skid(blame, table);
    AUTO(listing_view) *view = listing_view_new(profile, insns, sources, table);

    bool built;
    if (is_address) {
        built = explain_address(view, blame, subject, table, error);
    } else {
        AUTO(costs) *by_function = costs_group(profile, blame, GROUP_FUNCTION);
        g_autoptr(GPtrArray) functions = sampled_functions(view, by_function, blame, named);
        built = list_functions(view, functions, subject, table, error);
    }
    return built ? g_steal_pointer(&table) : NULL;
}
