#include "host/views/code_view.h"

#include "host/profile/waiting.h"
#include "host/profile/wording.h"

enum { QUOTED_LINES = 3, NEGLIGIBLE_PART = 2000 };

static struct source_place place_of(const struct cost *cost, enum grouping grouping)
{
    if (grouping == GROUP_LINE)
        return cost->place;
    if (grouping == GROUP_FUNCTION && cost->spot.function)
        return image_function_place(cost->spot.image, cost->spot.function);
    return spot_place(&cost->spot);
}

static void put_figures(const struct profile *profile, const struct cost *cost, struct table *table)
{
    const struct run_event *event = profile->event;
    double attributed = (double)cost->attributed, share = profile_share(profile, attributed);
    double margin = profile_share(profile, MAX(attributed - cost->low, cost->high - attributed));
    TABLE_PUT(table, {{"share", "SHARE"}, cell_real(CELL_SHARE, share, true)},
              {{NULL, event->period == 1 ? NULL : "+/-"}, cell_real(CELL_SHARE, margin, true)},
              {{"attributed", wording_title(event)}, wording_amount_cell(event, cost->attributed)},
              {{"raw", event->precision == PRECISION_EXACT ? NULL : "RAW"},
               wording_amount_cell(event, cost->raw.events)},
              {{"samples"}, cell_count(cost->raw.samples)}, {{"low"}, wording_rounded(cost->low)},
              {{"high"}, wording_rounded(cost->high)});
}

/* A question mark in text, where some row has one; the twin's address in CSV and JSON. */
static void put_doubt(const struct code_view *view, const struct cost *cost, bool is_shown,
                      struct table *table)
{
    bool has_twin = cost->twin != NUMBERING_NONE;
    const struct spot *twin = has_twin ? &costs_row(view->costs, cost->twin)->spot : NULL;
    TABLE_PUT(table, {{NULL, is_shown ? "?" : NULL}, cell_text(cost->is_ambiguous ? "?" : "")},
              {{"ambiguous"}, cell_flag(cost->is_ambiguous)},
              {{"confused_with"},
               cell_integer(CELL_ADDRESS, twin ? twin->address : 0, twin && twin->has_address)});
}

/* Row -1 only defines the columns. */
static void put_row(const struct code_view *view, ptrdiff_t row, bool shows_doubts,
                    struct table *table)
{
    const struct profile *profile = view->profile;
    enum grouping grouping = view->grouping;
    const struct cost *cost =
        row < 0 ? &(const struct cost){.twin = NUMBERING_NONE} : costs_row(view->costs, row);
    const struct spot *spot = &cost->spot;
    struct source_place place = place_of(cost, grouping);
    const char *name = spot_function_name(spot);
    g_autofree char *where = wording_place(spot_image_path(spot), place);
    g_autofree char *stand_in = spot->function && !name ? wording_nameless(spot->function) : NULL;
    g_autofree char *text =
        grouping == GROUP_INSN && spot->code ? code_format(spot->image, spot_insn(spot)) : NULL;

    put_figures(profile, cost, table);
    put_doubt(view, cost, shows_doubts, table);
    if (grouping == GROUP_SITE && profile_may_hold_promotions(profile))
        TABLE_PUT(table,
                  {{"promoted_ceiling"},
                   cell_integer(CELL_COUNT, view->ceilings && row >= 0 ? view->ceilings[row] : 0,
                                view->ceilings)});
    if (grouping == GROUP_SITE || grouping == GROUP_INSN)
        TABLE_PUT(
            table,
            {{"kind", grouping == GROUP_SITE ? "KIND" : NULL},
             cell_text(site_kind_name(spot->kind))},
            {{"address", "ADDRESS"}, cell_integer(CELL_ADDRESS, spot->address, spot->has_address)});
    TABLE_PUT(table, {{NULL, "SOURCE"}, cell_text(where)},
              {{NULL, grouping == GROUP_INSN ? NULL : "FUNCTION", CUT_FUNCTION},
               cell_text(name ?: stand_in)},
              {{"image"}, cell_text(spot_image_path(spot))}, {{"function"}, cell_text(name)},
              {{"file"}, cell_text(place.file)},
              {{"line"}, cell_integer(CELL_ID, place.line, place.line)},
              {{"inlined"}, cell_text(place.inlined)});
    if (grouping == GROUP_INSN)
        TABLE_PUT(table, {{"instruction", "INSTRUCTION", CUT_END}, cell_text(text)});
    table_end_row(table);
}

static void quote_lines(const struct costs *costs, enum grouping grouping, const GArray *rows,
                        struct sources *sources, struct table *table)
{
    g_autoptr(GHashTable) quoted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < MIN(rows->len, QUOTED_LINES); i++) {
        struct source_place place =
            place_of(costs_row(costs, g_array_index(rows, uint32_t, i)), grouping);
        g_autofree char *quote = place.file ? sources_quote(sources, place.file, place.line) : NULL;
        g_autofree char *where = wording_place(NULL, place);
        if (quote && g_hash_table_add(quoted, g_strdup(where)))
            table_remark(table, REMARK_DETAIL, "%s%s", where, quote);
    }
}

static const char *doubt_about_debug_files(const struct capture *capture)
{
    if (capture->is_growing)
        return ", unless its debug file is still on its way";
    return capture_is_whole(capture) ? "" : ", unless its debug file is among what was lost";
}

void code_view_warn_of_blind_spots(const struct profile *profile, const struct costs *costs,
                                   struct table *table)
{
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    for (guint row = 0; row < costs->rows->len; row++) {
        const struct cost *cost = costs_row(costs, row);
        const struct capture_image *file = cost->spot.file;
        if (file && file->problem && g_hash_table_add(told, (void *)file))
            table_remark(
                table, REMARK_WARNING, "The code of %s (%s) is not known: %s.", file->path,
                text_percent((double)cost->raw.samples / (double)profile->total.samples).chars,
                file->problem);
    }
    const struct spot *top = costs->rows->len ? &costs_row(costs, 0)->spot : NULL;
    if (top && top->file && top->function && !waiting_is_likely(top->file) &&
        !image_function_place(top->image, top->function).line && !spot_place(top).line &&
        !costs_row(costs, 0)->place.line)
        table_remark(table, REMARK_WARNING, "%s has no source lines there: build it with -g%s.",
                     text_base_name(top->file->path), doubt_about_debug_files(profile->capture));
}

GArray *code_view_rows(const struct code_view *view, size_t limit)
{
    const struct costs *costs = view->costs;
    uint64_t negligible = limit == SIZE_MAX ? 0 : view->profile->total.events / NEGLIGIBLE_PART;
    GArray *rows = g_array_new(false, false, sizeof(uint32_t));
    uint32_t most_raw = 0;
    for (uint32_t row = 0; row < costs->rows->len; row++)
        if (costs_row(costs, row)->raw.events > costs_row(costs, most_raw)->raw.events)
            most_raw = row;
    for (uint32_t row = 0; row < costs->rows->len; row++) {
        const struct cost *cost = costs_row(costs, row);
        bool has_room = rows->len + (row < most_raw && limit > 1) < limit;
        bool matters = cost->attributed >= negligible || cost->is_ambiguous || row == most_raw ||
                       (view->shows_landings && cost->raw.events >= negligible);
        if (has_room && matters)
            g_array_append_val(rows, row);
    }
    return rows;
}

void code_view_fill(const struct code_view *view, size_t row_limit, struct sources *sources,
                    struct table *table)
{
    const struct profile *profile = view->profile;
    const struct costs *costs = view->costs;
    g_autoptr(GArray) rows = code_view_rows(view, row_limit);
    bool shows_doubts = false;
    uint64_t rest = profile->total.events;
    for (guint i = 0; i < rows->len; i++) {
        const struct cost *cost = costs_row(costs, g_array_index(rows, uint32_t, i));
        shows_doubts |= cost->is_ambiguous;
        rest -= cost->attributed;
    }
    put_row(view, -1, shows_doubts, table);
    for (guint i = 0; i < rows->len; i++)
        put_row(view, g_array_index(rows, uint32_t, i), shows_doubts, table);
    table->rows_left_out = costs->rows->len - rows->len;
    table->share_left_out = profile_share(profile, (double)rest);

    if (shows_doubts)
        table_remark(
            table, REMARK_DETAIL,
            "? The samples also fit another cause; `micprof annotate ADDRESS` says which.");
    if (sources && view->grouping != GROUP_FUNCTION)
        quote_lines(costs, view->grouping, rows, sources, table);
    code_view_warn_of_blind_spots(profile, costs, table);
}
