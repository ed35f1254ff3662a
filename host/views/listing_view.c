#include "host/views/listing_view.h"

#include "host/binary/loops.h"
#include "host/profile/wording.h"

enum { DRAWN_DEPTH = 6 };

/* With no instruction, a row of text between them. */
struct row {
    struct spot spot;
    struct source_place place;
    const struct cost *cost;
    unsigned depth;
    bool is_head;
    const char *text;
};

/* A site's kind stands at its first instruction, and a colon at its others. */
static const char *site_mark(const struct spot *spot)
{
    if (!spot->code)
        return "";
    if (spot_insn(spot)->site != spot->index)
        return "  :";
    return spot->kind == SITE_OTHER ? "" : site_kind_name(spot->kind);
}

static struct cell amount_or_blank(const struct listing_view *view, uint64_t amount)
{
    return amount ? wording_amount_cell(view->profile->event, amount) : cell_text("");
}

static void put_row(const struct listing_view *view, const struct row *row, struct table *table)
{
    static const struct cost no_cost = {.twin = NUMBERING_NONE};
    const struct cost *cost = row->cost ?: &no_cost;
    const struct spot *spot = &row->spot;
    const struct run_event *event = view->profile->event;
    g_autoptr(GString) drawn = g_string_new(NULL);
    for (unsigned level = 1; level <= MIN(row->depth, DRAWN_DEPTH); level++)
        g_string_append(drawn, row->is_head && level == MIN(row->depth, DRAWN_DEPTH) ? "/ " : "| ");
    g_string_append(drawn, row->text);

    TABLE_PUT(table, {{NULL, wording_title(event)}, amount_or_blank(view, cost->attributed)},
              {{NULL, "RAW"}, amount_or_blank(view, cost->raw.events)},
              {{NULL, "SITE"}, cell_text(site_mark(spot))},
              {{NULL, "ADDRESS"},
               spot->code ? cell_integer(CELL_ADDRESS, spot->address, true) : cell_text("")},
              {{NULL, "CODE", CUT_END}, cell_text(drawn->str)});
    TABLE_PUT(
        table, {{"address"}, cell_integer(CELL_ADDRESS, spot->address, true)},
        {{"instruction"}, cell_text(row->text)}, {{"kind"}, cell_text(site_kind_name(spot->kind))},
        {{"site"}, cell_integer(CELL_ADDRESS, spot_site(spot).address, true)},
        {{"loop_depth"}, cell_count(row->depth)}, {{"samples"}, cell_count(cost->raw.samples)},
        {{"raw"}, cell_count(cost->raw.events)}, {{"attributed"}, cell_count(cost->attributed)},
        {{"low"}, wording_rounded(cost->low)}, {{"high"}, wording_rounded(cost->high)},
        {{"ambiguous"}, cell_flag(cost->is_ambiguous)},
        {{"image"}, cell_text(spot_image_path(spot))},
        {{"function"}, cell_text(spot_function_name(spot))}, {{"file"}, cell_text(row->place.file)},
        {{"line"}, cell_integer(CELL_ID, row->place.line, row->place.line)});
    table_end_row(table);
}

struct listing_view *listing_view_new(const struct profile *profile, const struct costs *insns,
                                      struct sources *sources, struct table *table)
{
    struct listing_view *view = g_new(struct listing_view, 1);
    *view = (struct listing_view){profile, insns, sources, g_hash_table_new(NULL, NULL)};
    for (guint row = 0; row < insns->rows->len; row++) {
        const struct cost *cost = costs_row(insns, row);
        if (cost->spot.code)
            g_hash_table_insert(view->cost_of, (void *)spot_insn(&cost->spot), (void *)cost);
    }
    put_row(view, &(struct row){.text = ""}, table);
    return view;
}

void listing_view_free(struct listing_view *view)
{
    if (view)
        g_hash_table_unref(view->cost_of);
    g_free(view);
}

static void put_title(const struct listing_view *view, const struct spot *spot, struct table *table)
{
    struct cost sum = {.twin = NUMBERING_NONE};
    for (uint32_t index = 0; index < spot->code->count; index++) {
        const struct cost *cost = g_hash_table_lookup(view->cost_of, &spot->code->insns[index]);
        sum.attributed += cost ? cost->attributed : 0;
        sum.raw.events += cost ? cost->raw.events : 0;
    }
    g_autofree char *title = g_strdup_printf("%s, in %s:", spot_function_name(spot) ?: "A function",
                                             text_base_name(spot->file->path));
    if (table_row_count(table))
        put_row(view, &(struct row){.text = ""}, table);
    put_row(view, &(struct row){.cost = &sum, .text = title}, table);
}

static void put_source(const struct listing_view *view, const struct row *below,
                       struct table *table)
{
    g_autofree char *where = wording_place(NULL, below->place);
    g_autofree char *quote = sources_quote(view->sources, below->place.file, below->place.line);
    g_autofree char *text = g_strconcat("# ", where, quote, NULL);
    put_row(view, &(struct row){.depth = below->depth - below->is_head, .text = text}, table);
}

void listing_view_add(const struct listing_view *view, const struct spot *spot, uint32_t first,
                      uint32_t end, struct table *table)
{
    const struct code *code = spot->code;
    if (view->sources)
        put_title(view, spot, table);
    struct source_place last = {0};
    for (uint32_t index = first; index < end; index++) {
        g_autofree char *text = code_format(spot->image, &code->insns[index]);
        struct row row = {.spot = spot_at_insn(*spot, code, index),
                          .cost = g_hash_table_lookup(view->cost_of, &code->insns[index]),
                          .depth = loop_around(code, index).depth,
                          .is_head = loop_around(code, index).is_head,
                          .text = text};
        row.place = spot_place(&row.spot);
        if (view->sources && row.place.file && row.place.line &&
            (row.place.line != last.line || g_strcmp0(row.place.file, last.file) != 0))
            put_source(view, &row, table);
        last = row.place;
        put_row(view, &row, table);
    }
}
