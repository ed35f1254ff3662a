#include "host/gathers/gather_list.h"

#include <math.h>

#include "host/gathers/findings.h"
#include "host/gathers/gather_notes.h"
#include "host/profile/wording.h"
#include "host/warnings/provenance.h"

enum { ROWS_ON_A_SCREEN = 12 };

static struct cell mean_cell(double mean)
{
    return cell_real(CELL_REAL, mean, !isnan(mean));
}

static void put_cost(const struct profile *profile, const struct cost *cost, struct table *table)
{
    double share = profile_share(profile, (double)cost->attributed);
    TABLE_PUT(table, {{"share", "SHARE"}, cell_real(CELL_SHARE, share, true)},
              {{"attributed"}, wording_amount_cell(profile->event, cost->attributed)},
              {{"raw"}, cell_count(cost->raw.events)},
              {{"samples"}, cell_count(cost->raw.samples)});
}

static void put_lanes(const struct gather_evidence *evidence, struct table *table)
{
    static const char *const mix_keys[SHAPE_UNKNOWN] = {
        "uniform_share", "contiguous_share", "strided_share", "clustered_share", "random_share"};
    const struct lane_figures *figures = &evidence->figures;
    TABLE_PUT(table, {{NULL, "PATTERN"}, cell_text(gather_notes_pattern(figures).chars)},
              {{NULL, "LINES"}, mean_cell(round(10 * figures->lines) / 10)},
              {{"pattern"}, cell_text(lane_figures_pattern_name(figures->pattern))},
              {{"pattern_from"}, cell_text(lane_figures_origin_name(figures->origin))},
              {{"stride"}, cell_real(CELL_REAL, (double)figures->stride, figures->stride)},
              {{"lines"}, mean_cell(figures->lines)}, {{"pages"}, mean_cell(figures->pages)},
              {{"lanes"}, cell_count(evidence->lanes)},
              {{"active_lanes"}, mean_cell(figures->active_lanes)},
              {{"element_size"}, cell_count(evidence->element_size)},
              {{"span"}, cell_integer(CELL_COUNT, figures->span, figures->vectors)},
              {{"vectors"}, cell_integer(CELL_COUNT, figures->vectors, figures->vectors)});
    for (unsigned pattern = 0; pattern < SHAPE_UNKNOWN; pattern++)
        TABLE_PUT(table, {{mix_keys[pattern]}, mean_cell(figures->mix[pattern])});
}

/* With no image, the row only defines the columns. */
static void put_row(const struct profile *profile, const struct gather_evidence *evidence,
                    bool shows_isa, struct table *table)
{
    struct image *image = evidence->image;
    uint64_t address = evidence->site.address;
    struct source_place place = image ? image_place_at(image, address) : (struct source_place){0};
    const char *name = image ? image_function_name(image, image_function_at(image, address)) : NULL;
    g_autofree char *where = wording_place(evidence->path, place);
    struct advice advice = image ? advice_for(evidence, profile) : (struct advice){0};
    unsigned loop_line = gather_notes_loop_line(evidence);
    if (profile)
        put_cost(profile, &evidence->cost, table);
    TABLE_PUT(
        table, {{"image"}, cell_text(evidence->path)},
        {{"isa", shows_isa ? "ISA" : NULL}, cell_text(image ? isa_name(image_isa(image)) : NULL)},
        {{"address", "ADDRESS"}, cell_integer(CELL_ADDRESS, address, true)},
        {{"kind", "KIND"}, cell_text(site_kind_name(evidence->site.kind))},
        {{"instructions"}, cell_count(evidence->site.instructions)});
    put_lanes(evidence, table);
    TABLE_PUT(table, {{"advice", profile ? "ADVICE" : NULL}, cell_text(advice_name(advice.kind))},
              {{NULL, "SOURCE"}, cell_text(where)},
              {{"function", profile ? NULL : "FUNCTION", CUT_FUNCTION}, cell_text(name)},
              {{"file"}, cell_text(place.file)},
              {{"line"}, cell_integer(CELL_ID, place.line, place.line)},
              {{"inlined"}, cell_text(place.inlined)},
              {{"loop"}, cell_integer(CELL_ADDRESS, evidence->loop.head, evidence->loop.head)},
              {{"loop_line"}, cell_integer(CELL_ID, loop_line, loop_line)},
              {{"next_step"}, cell_text(advice.step)},
              {{"reason"}, cell_text(advice.step ? advice.reason : NULL)});
    table_end_row(table);
}

static void put_rows(const struct profile *profile, const GArray *all, bool shows_isa,
                     struct table *table)
{
    put_row(profile, &(struct gather_evidence){0}, shows_isa, table);
    for (guint i = 0; i < all->len; i++)
        put_row(profile, &g_array_index(all, struct gather_evidence, i), shows_isa, table);
}

static void describe_image(const GArray *all, const struct gather_evidence *first,
                           struct table *table)
{
    struct image *image = first->image;
    uint64_t counts[SITE_KIND_COUNT] = {0}, instructions[SITE_KIND_COUNT] = {0};
    bool has_lines = false;
    for (const struct gather_evidence *each = first;
         each < (struct gather_evidence *)all->data + all->len; each++) {
        if (each->image != image)
            continue;
        counts[each->site.kind]++;
        instructions[each->site.kind] += each->site.instructions;
        has_lines = has_lines || image_place_at(image, each->site.address).line;
    }
    const char *name = text_base_name(first->path), *isa = isa_name(image_isa(image));
    table_remark(
        table, REMARK_HEADING, "%s (%s): %s gather and %s scatter sites, of %s and %s instructions",
        name, isa, text_count(counts[SITE_GATHER]).chars, text_count(counts[SITE_SCATTER]).chars,
        text_count(instructions[SITE_GATHER]).chars, text_count(instructions[SITE_SCATTER]).chars);
    if (!has_lines)
        table_remark(table, REMARK_WARNING,
                     "%s (%s) has no source lines for them: build it with -g.", name, isa);
}

static void describe_images(const GArray *all, struct table *table)
{
    g_autoptr(GHashTable) described = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < all->len; i++)
        if (g_hash_table_add(described, g_array_index(all, struct gather_evidence, i).image))
            describe_image(all, &g_array_index(all, struct gather_evidence, i), table);
}

struct table *gather_list_of_image(struct image *image, struct image *card, const char *path)
{
    struct table *table = table_new();
    table_origin(table, NULL, NULL, true); /* nothing was measured */
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct gather_evidence));
    gather_evidence_add_image(all, image, path);
    if (card)
        gather_evidence_add_image(all, card, path);
    describe_images(all, table);
    if (all->len)
        gather_notes_of_binary(all, table);
    else
        findings_of_no_gathers(card ?: image, path, table);
    put_rows(NULL, all, card != NULL, table);
    return table;
}

/* Text leaves out the sites that were not seen to run, unless there are no others. */
static void cut_text(const GArray *all, struct table *table)
{
    size_t shown = 0;
    while (shown < MIN(all->len, ROWS_ON_A_SCREEN) &&
           gather_evidence_has_run(&g_array_index(all, struct gather_evidence, shown)))
        shown++;
    table->text_rows = shown ?: MIN(all->len, ROWS_ON_A_SCREEN);
    size_t rest = all->len - table->text_rows;
    if (rest)
        table_remark(table, REMARK_DETAIL, "%s more site%s, with %s; --format csv lists all.",
                     text_count(rest).chars, text_plural(rest),
                     g_array_index(all, struct gather_evidence, table->text_rows).cost.attributed
                         ? "less cost"
                         : "no cost");
}

struct table *gather_list_of_profile(const struct profile *profile, struct sources *sources)
{
    AUTO(blame) *blame = blame_fit(profile);
    AUTO(costs) *sites = costs_group(profile, blame, GROUP_SITE);
    g_autoptr(GArray) all = gather_evidence_of_profile(profile, blame, sites);
    struct table *table = table_new();
    provenance_describe(profile, table);
    findings_of_sites(profile, sites, table);
    describe_images(all, table);
    put_rows(profile, all, false, table);
    cut_text(all, table);
    gather_notes_of_profile(all, profile, sources, table);
    return table;
}

void gather_list_of_top_sites(const struct profile *profile, const struct blame *blame,
                              const struct costs *sites, unsigned most, struct table *table)
{
    g_autoptr(GArray) top = gather_evidence_of_top_sites(profile, blame, sites, most);
    put_rows(profile, top, false, table);
}
