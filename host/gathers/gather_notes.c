#include "host/gathers/gather_notes.h"

#include <inttypes.h>
#include <math.h>

#include "host/profile/wording.h"

enum { PARAGRAPHS = 5, VERDICTS = 3 };

static const double noticeable_share = 0.05;

struct figure gather_notes_pattern(const struct lane_figures *figures)
{
    struct figure figure;
    g_snprintf(figure.chars, sizeof figure.chars, figures->stride ? "%s %" PRId64 " B" : "%s",
               lane_figures_pattern_name(figures->pattern), figures->stride);
    return figure;
}

unsigned gather_notes_loop_line(const struct gather_evidence *evidence)
{
    return evidence->loop.test ? image_place_at(evidence->image, evidence->loop.test).line : 0;
}

static double share_of(const struct gather_evidence *evidence, const struct profile *profile)
{
    return profile_share(profile, (double)evidence->cost.attributed);
}

static void note_place(const struct gather_evidence *evidence, const struct profile *profile,
                       struct sources *sources, struct table *table)
{
    const struct spot *spot = &evidence->cost.spot;
    g_autofree char *where = wording_spot(spot);
    g_autoptr(GString) text = g_string_new(NULL);
    if (spot_function_name(spot))
        g_string_append_printf(text, " in %s", spot_function_name(spot));
    if (gather_notes_loop_line(evidence)) {
        struct source_place loop = image_place_at(evidence->image, evidence->loop.test);
        g_autofree char *loop_place = wording_place(evidence->path, loop);
        if (g_strcmp0(loop.file, spot_place(spot).file) == 0)
            g_string_append_printf(text, ", loop at line %u", loop.line);
        else
            g_string_append_printf(text, ", loop at %s", loop_place);
    } else if (evidence->loop.head) {
        g_string_append_printf(text, ", loop at 0x%" PRIx64, evidence->loop.head);
    }
    table_remark(table, REMARK_NOTE, "%s  %s at %s%s",
                 text_percent(share_of(evidence, profile)).chars,
                 site_kind_name(evidence->site.kind), where, text->str);

    struct source_place place = spot_place(spot);
    g_autofree char *quote = place.file ? sources_quote(sources, place.file, place.line) : NULL;
    if (quote)
        table_remark(table, REMARK_NOTE, "    %s", quote);
}

static void add_mix(const struct lane_figures *figures, GString *text)
{
    if (figures->pattern == SHAPE_UNKNOWN) {
        g_string_append(text, "too few active to have a pattern");
        return;
    }
    g_string_append(text, gather_notes_pattern(figures).chars);
    if (figures->mix[figures->pattern] > 1 - noticeable_share)
        return;
    g_string_append_printf(text, " in %.0f%%", 100 * figures->mix[figures->pattern]);
    for (unsigned pattern = 0; pattern < SHAPE_UNKNOWN; pattern++)
        if (pattern != figures->pattern && figures->mix[pattern] >= noticeable_share)
            g_string_append_printf(text, ", %s in %.0f%%", lane_figures_pattern_name(pattern),
                                   100 * figures->mix[pattern]);
}

static void note_lanes(const struct gather_evidence *evidence, struct table *table)
{
    const struct lane_figures *figures = &evidence->figures;
    if (!figures->origin)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    add_mix(figures, text);
    g_string_append_printf(text, "; %.1f lines and %.1f pages an execution", figures->lines,
                           figures->pages);
    if (isnan(figures->active_lanes))
        g_string_append_printf(text, " if all %u lanes are active", evidence->lanes);
    else
        g_string_append_printf(text, "; %.2g of %u active", figures->active_lanes, evidence->lanes);
    if (figures->origin == ORIGIN_BINARY)
        g_string_append(text, " (from the binary)");
    else
        g_string_append_printf(text, "; span %s (%s vector%s %s)",
                               text_size((double)figures->span).chars,
                               text_count(figures->vectors).chars, text_plural(figures->vectors),
                               figures->origin == ORIGIN_MODEL ? "in the model" : "read");
    table_remark(table, REMARK_NOTE, "  Lanes: %s.", text->str);
}

void gather_notes_of_profile(const GArray *all, const struct profile *profile,
                             struct sources *sources, struct table *table)
{
    struct advice last = {0};
    for (guint i = 0; i < MIN(all->len, PARAGRAPHS); i++) {
        const struct gather_evidence *evidence = &g_array_index(all, struct gather_evidence, i);
        struct advice advice = advice_for(evidence, profile);
        if (!gather_evidence_has_run(evidence) ||
            (advice.kind == ADVICE_LEAVE && share_of(evidence, profile) < noticeable_share))
            continue;
        note_place(evidence, profile, sources, table);
        note_lanes(evidence, table);
        if (advice.step == last.step && strcmp(advice.reason, last.reason) == 0) {
            table_remark(table, REMARK_NOTE, "  Next:  As above.");
        } else {
            table_remark(table, REMARK_NOTE, "  Why:   %s", advice.reason);
            table_remark(table, REMARK_NOTE, "  Next:  %s", advice.step);
        }
        last = advice;
    }
}

void gather_notes_of_binary(const GArray *all, struct table *table)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    uint64_t counts[SHAPE_PATTERN_COUNT] = {0};
    for (guint i = 0; i < all->len; i++) {
        const struct gather_evidence *evidence = &g_array_index(all, struct gather_evidence, i);
        struct advice advice = advice_for(evidence, NULL);
        counts[evidence->figures.pattern]++;
        if (advice.step && !g_ptr_array_find(steps, advice.step, NULL)) {
            g_ptr_array_add(steps, (void *)advice.step);
            table_remark(table, REMARK_NOTE, "For the %s at 0x%" PRIx64 ", and those like it",
                         site_kind_name(evidence->site.kind), evidence->site.address);
            table_remark(table, REMARK_NOTE, "  Why:   %s", advice.reason);
            table_remark(table, REMARK_NOTE, "  Next:  %s", advice.step);
        }
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned pattern = 0; pattern < SHAPE_UNKNOWN; pattern++)
        if (counts[pattern])
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : ": ",
                                   text_count(counts[pattern]).chars,
                                   lane_figures_pattern_name(pattern));
    table_remark(table, REMARK_FINDING,
                 "The code alone gives the pattern of %s of the %s site%s%s. `micprof record` "
                 "shows which matter.",
                 text_count(all->len - counts[SHAPE_UNKNOWN]).chars, text_count(all->len).chars,
                 text_plural(all->len), text->str);
}

static bool have_one_verdict(const struct gather_evidence *a, const struct gather_evidence *b,
                             const struct profile *profile)
{
    return advice_for(a, profile).step == advice_for(b, profile).step &&
           a->figures.pattern == b->figures.pattern && a->figures.stride == b->figures.stride;
}

void gather_notes_verdicts(const struct profile *profile, const struct blame *blame,
                           const struct costs *sites, struct table *table)
{
    g_autoptr(GArray) top = gather_evidence_of_top_sites(profile, blame, sites, VERDICTS);
    const struct gather_evidence *first = (struct gather_evidence *)top->data;
    guint count = 0;
    while (count < top->len && share_of(&first[count], profile) >= noticeable_share)
        count++;
    for (guint i = 0, alike; i < count; i += alike) {
        for (alike = 1;
             i + alike < count && have_one_verdict(&first[i], &first[i + alike], profile);)
            alike++;
        g_autofree char *where = wording_spot(&first[i].cost.spot);
        g_autoptr(GString) text = g_string_new(where);
        if (first[i].figures.pattern != SHAPE_UNKNOWN)
            g_string_append_printf(text, " (%s)", gather_notes_pattern(&first[i].figures).chars);
        if (alike > 1)
            g_string_append_printf(text, " and %u more like it", alike - 1);
        const char *step = advice_for(&first[i], profile).step;
        table_remark(table, REMARK_FINDING, "For %s, %c%s", text->str, g_ascii_tolower(*step),
                     step + 1);
    }
}
