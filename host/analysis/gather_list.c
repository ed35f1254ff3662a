#include "host/analysis/gather_list.h"

#include "host/analysis/costs.h"
#include "host/analysis/findings.h"
#include "host/analysis/provenance.h"
#include "host/analysis/wording.h"
#include "host/base/order.h"
#include "host/binary/gathers.h"

struct row {
    struct image *image;
    const char *path;
    struct gather_site site;
    struct cost cost;
};

static void put_row(const struct profile *profile, const struct row *row, bool shows_isa,
                    struct table *table)
{
    struct image *image = row->image;
    uint64_t address = row->site.address;
    struct source_place place = image ? image_place_at(image, address) : (struct source_place){0};
    const char *name = image ? image_function_name(image, image_function_at(image, address)) : NULL;
    g_autofree char *where = wording_place(row->path, place);
    if (profile) {
        double share = (double)row->cost.attributed / (double)MAX(profile->total.events, 1);
        TABLE_PUT(table, {{"share", "SHARE"}, cell_real(CELL_SHARE, share, true)},
                  {{"attributed", wording_title(profile->event)},
                   wording_amount_cell(profile->event, row->cost.attributed)},
                  {{"raw"}, cell_count(row->cost.raw.events)},
                  {{"samples"}, cell_count(row->cost.raw.samples)});
    }
    TABLE_PUT(
        table, {{"image"}, cell_text(row->path)},
        {{"isa", shows_isa ? "ISA" : NULL}, cell_text(image ? isa_name(image_isa(image)) : NULL)},
        {{"address", "ADDRESS"}, cell_integer(CELL_ADDRESS, address, true)},
        {{"kind", "KIND"}, cell_text(site_kind_name(row->site.kind))},
        {{"instructions", "INSNS"}, cell_count(row->site.instructions)},
        {{NULL, "SOURCE"}, cell_text(where)},
        {{"function", "FUNCTION", CUT_FUNCTION}, cell_text(name)},
        {{"file"}, cell_text(place.file)},
        {{"line"}, cell_integer(CELL_ID, place.line, place.line)},
        {{"inlined"}, cell_text(place.inlined)}, {{"pattern"}, cell_text("unknown")},
        {{"lines"}, {CELL_NULL}});
    table_end_row(table);
}

static void put_rows(const struct profile *profile, const GArray *rows, bool shows_isa,
                     struct table *table)
{
    put_row(profile, &(struct row){0}, shows_isa, table);
    for (guint i = 0; i < rows->len; i++)
        put_row(profile, &g_array_index(rows, struct row, i), shows_isa, table);
}

static void add_image(struct image *image, const char *path, GArray *rows, struct table *table)
{
    g_autoptr(GArray) sites = gathers_find(image);
    uint64_t counts[SITE_KIND_COUNT] = {0}, instructions[SITE_KIND_COUNT] = {0};
    bool has_lines = false;
    for (guint i = 0; i < sites->len; i++) {
        struct row row = {image, path, g_array_index(sites, struct gather_site, i)};
        g_array_append_val(rows, row);
        counts[row.site.kind]++;
        instructions[row.site.kind] += row.site.instructions;
        has_lines = has_lines || image_place_at(image, row.site.address).line;
    }
    if (!sites->len)
        return;
    table_remark(
        table, REMARK_HEADING, "%s (%s): %s gather and %s scatter sites, of %s and %s instructions",
        text_base_name(path), isa_name(image_isa(image)), text_count(counts[SITE_GATHER]).chars,
        text_count(counts[SITE_SCATTER]).chars, text_count(instructions[SITE_GATHER]).chars,
        text_count(instructions[SITE_SCATTER]).chars);
    if (!has_lines)
        table_remark(table, REMARK_WARNING,
                     "%s (%s) has no source lines for them: build it with -g.",
                     text_base_name(path), isa_name(image_isa(image)));
}

struct table *gather_list_of_image(struct image *image, struct image *card, const char *path)
{
    struct table *table = table_new();
    table_fact(table, "source", (struct cell){CELL_NULL}, true); /* nothing was measured */
    table_fact(table, "event", (struct cell){CELL_NULL}, true);
    table_fact(table, "lost", cell_count(0), true);
    table_fact(table, "complete", cell_flag(true), true);
    table_fact(table, "samples", cell_count(0), false);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct row));
    add_image(image, path, rows, table);
    if (card)
        add_image(card, path, rows, table);
    if (!rows->len)
        findings_of_no_gathers(card ?: image, path, table);
    put_rows(NULL, rows, card != NULL, table);
    return table;
}

static int compare_sites(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return ORDER((uintptr_t)a->image, (uintptr_t)b->image)
               ?: ORDER(a->site.address, b->site.address);
}

static int compare_costs(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return ORDER(b->cost.attributed, a->cost.attributed)
               ?: strcmp(a->path, b->path) ?: ORDER(a->site.address, b->site.address);
}

struct table *gather_list_of_profile(const struct profile *profile)
{
    AUTO(blame) *blame = blame_fit(profile);
    AUTO(costs) *sites = costs_group(profile, blame, GROUP_SITE);
    struct table *table = table_new();
    provenance_describe(profile, table);
    findings_of_sites(profile, sites, table);

    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct row));
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < sites->rows->len; i++) {
        const struct spot *spot = &costs_row(sites, i)->spot;
        if (spot->image && g_hash_table_add(added, spot->image))
            add_image(spot->image, spot->file->path, rows, table);
    }
    g_array_sort(rows, compare_sites);
    for (guint i = 0, found; i < sites->rows->len; i++) {
        const struct cost *cost = costs_row(sites, i);
        struct row wanted = {.image = cost->spot.image, .site.address = cost->spot.address};
        if (cost->spot.code && g_array_binary_search(rows, &wanted, compare_sites, &found))
            g_array_index(rows, struct row, found).cost = *cost;
    }
    g_array_sort(rows, compare_costs);
    put_rows(profile, rows, false, table);
    return table;
}
