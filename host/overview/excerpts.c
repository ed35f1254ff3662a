#include "host/overview/excerpts.h"

#include "host/base/order.h"
#include "host/profile/wording.h"
#include "host/views/listing_view.h"

enum { INSNS_AROUND = 80, LINES_AROUND = 4, LONGEST_LINE = 400 };

/* Instructions of the function around a spot. */
struct window {
    const struct spot *spot;
    uint32_t first, end;
    guint site;
};

struct excerpter {
    const struct listing_view *view;
    struct sources *sources;
    struct excerpt_tables tables;
    struct numbering listed; /* a size_t, its row of the listing, by struct insn */
    GHashTable *quoted;      /* "line:file" */
};

static int compare_windows(const void *left, const void *right)
{
    const struct spot *a = ((const struct window *)left)->spot;
    const struct spot *b = ((const struct window *)right)->spot;
    return ORDER(a->file->first_alike, b->file->first_alike) ?: ORDER(a->address, b->address);
}

static GArray *find_windows(const struct costs *sites, const GArray *rows)
{
    GArray *windows = g_array_new(false, false, sizeof(struct window));
    for (guint site = 0; site < rows->len; site++) {
        const struct spot *spot = &costs_row(sites, g_array_index(rows, uint32_t, site))->spot;
        if (!spot->code)
            continue;
        struct window window = {spot, spot->index - MIN(spot->index, INSNS_AROUND),
                                MIN(spot->index + INSNS_AROUND + 1, spot->code->count), site};
        g_array_append_val(windows, window);
    }
    g_array_sort(windows, compare_windows);
    return windows;
}

static void put_line(struct table *table, const char *file, unsigned line, const char *text,
                     bool is_newer)
{
    g_autofree char *cut = g_strndup(text, LONGEST_LINE);
    TABLE_PUT(table, {{"file"}, cell_text(file)}, {{"line"}, cell_integer(CELL_ID, line, true)},
              {{"text"}, cell_text(g_strchomp(cut))}, {{"is_newer"}, cell_flag(is_newer)});
    table_end_row(table);
}

static void quote_around(struct excerpter *excerpter, struct source_place place)
{
    if (!place.file || !place.line)
        return;
    unsigned first = place.line > LINES_AROUND ? place.line - LINES_AROUND : 1;
    for (unsigned line = first; line <= place.line + LINES_AROUND; line++) {
        bool is_newer;
        const char *text = sources_line(excerpter->sources, place.file, line, &is_newer);
        if (!text)
            return;
        if (g_hash_table_add(excerpter->quoted, g_strdup_printf("%u:%s", line, place.file)))
            put_line(excerpter->tables.source, place.file, line, text, is_newer);
    }
}

static struct excerpt add_excerpt(struct excerpter *excerpter, struct window window)
{
    const struct code *code = window.spot->code;
    size_t first = table_row_count(excerpter->tables.listing);
    listing_view_add(excerpter->view, window.spot, window.first, window.end,
                     excerpter->tables.listing);
    for (uint32_t index = window.first; index < window.end; index++) {
        struct spot spot = spot_at_insn(*window.spot, code, index);
        *(size_t *)numbering_at(&excerpter->listed, (uintptr_t)&code->insns[index]) =
            first + index - window.first;
        quote_around(excerpter, spot_place(&spot));
    }
    return (struct excerpt){first, table_row_count(excerpter->tables.listing),
                            window.end - window.first < code->count};
}

static uint32_t listing_row(const struct excerpter *excerpter, const struct spot *spot)
{
    uint32_t number = spot->code ? numbering_find(&excerpter->listed, (uintptr_t)spot_insn(spot))
                                 : NUMBERING_NONE;
    return number == NUMBERING_NONE ? number
                                    : *(size_t *)numbering_value(&excerpter->listed, number);
}

static void put_flow(struct table *table, uint64_t key, double events)
{
    TABLE_PUT(table, {{"from"}, cell_count(key >> 32)}, {{"to"}, cell_count((uint32_t)key)},
              {{"events"}, wording_rounded(events)});
    table_end_row(table);
}

static void add_flows(const struct excerpter *excerpter, const struct profile *profile,
                      const struct blame *blame)
{
    struct numbering flows;
    numbering_init(&flows, sizeof(double));
    for (uint32_t location = 0; location < profile->locations.count; location++) {
        const struct location_tally *tally = numbering_value(&profile->locations, location);
        uint64_t from = listing_row(excerpter, spots_get(&blame->spots, blame->landings[location]));
        if (from == NUMBERING_NONE)
            continue;
        for (uint32_t i = blame->first_share[location]; i < blame->first_share[location + 1]; i++) {
            const struct share *share = blame_share(blame, i);
            uint32_t to = listing_row(excerpter, spots_get(&blame->spots, share->spot));
            if (to != NUMBERING_NONE && to != from)
                *(double *)numbering_at(&flows, from << 32 | to) +=
                    share->fraction * (double)tally->kept.events;
        }
    }
    put_flow(excerpter->tables.flows, 0, 0);
    for (uint32_t i = 0; i < flows.count; i++)
        if (*(double *)numbering_value(&flows, i) >= 0.5)
            put_flow(excerpter->tables.flows, flows.keys[i], *(double *)numbering_value(&flows, i));
    numbering_clear(&flows);
}

struct excerpt *excerpts_fill(const struct profile *profile, const struct blame *blame,
                              const struct costs *sites, const GArray *rows,
                              struct sources *sources, struct excerpt_tables tables)
{
    AUTO(costs) *insns = costs_group(profile, blame, GROUP_INSN);
    AUTO(listing_view) *view = listing_view_new(profile, insns, NULL, tables.listing);
    g_autoptr(GHashTable) quoted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct excerpter excerpter = {view, sources, tables, .quoted = quoted};
    numbering_init(&excerpter.listed, sizeof(size_t));
    put_line(tables.source, "", 0, "", false);

    struct excerpt *excerpts = g_new0(struct excerpt, rows->len + 1);
    g_autoptr(GArray) all = find_windows(sites, rows);
    const struct window *windows = (const struct window *)all->data;
    for (guint first = 0, end = 0; first < all->len; first = end) {
        struct window joined = windows[first];
        for (; end < all->len && windows[end].spot->code == joined.spot->code &&
               windows[end].first <= joined.end;
             end++)
            joined.end = windows[end].end;
        struct excerpt excerpt = add_excerpt(&excerpter, joined);
        for (guint i = first; i < end; i++)
            excerpts[windows[i].site] = excerpt;
    }
    add_flows(&excerpter, profile, blame);
    numbering_clear(&excerpter.listed);
    return excerpts;
}
