#include "host/overview/overview.h"

#include "host/gathers/gather_list.h"
#include "host/overview/excerpts.h"
#include "host/overview/seating.h"
#include "host/profile/siblings.h"
#include "host/profile/wording.h"
#include "host/views/code_view.h"
#include "host/views/explanation.h"
#include "host/views/report.h"
#include "host/warnings/provenance.h"

/* A cell takes under two bytes of the file, which is to stay small enough to mail. */
enum { TOP_SITES = 50, MOST_CELLS = 2000000 };

static void put_note(const char *name, const char *summary, const char *explanation,
                     struct excerpt excerpt, struct table *table)
{
    TABLE_PUT(table, {{"name"}, cell_text(name)}, {{"summary"}, cell_text(summary)},
              {{"explanation"}, cell_text(explanation)}, {{"first"}, cell_count(excerpt.first)},
              {{"end"}, cell_count(excerpt.end)}, {{"is_cut"}, cell_flag(excerpt.is_cut)});
    table_end_row(table);
}

static void add_notes(const struct code_view *view, const struct blame *blame, const GArray *rows,
                      const struct excerpt *excerpts, struct table *table)
{
    put_note(NULL, NULL, NULL, (struct excerpt){0}, table);
    for (guint i = 0; i < rows->len; i++) {
        uint32_t row = g_array_index(rows, uint32_t, i);
        g_autofree char *name = wording_spot(&costs_row(view->costs, row)->spot);
        AUTO(table) *sentences = table_new();
        explanation_of_site(view, blame, row, sentences);
        g_autoptr(GString) text = g_string_new(NULL);
        const struct remark *remarks = (const struct remark *)sentences->remarks->data;
        for (guint k = 1; k < sentences->remarks->len; k++)
            g_string_append_printf(text, "%s%s", k > 1 ? " " : "", remarks[k].text);
        put_note(name, sentences->remarks->len ? remarks[0].text : NULL, text->str, excerpts[i],
                 table);
    }
}

/* What the page needs to word its own figures. */
static void add_wording(const struct profile *profile, struct table *table)
{
    const struct run_event *event = profile->event;
    table_fact(table, "noun", cell_text(wording_noun(event)), false);
    table_fact(table, "source_phrase", cell_text(provenance_source_phrase(event->source)), false);
    table_fact(table, "is_core_level", cell_flag(event->scope == SCOPE_CORE), false);
    table_fact(table, "is_filtered", cell_flag(profile->is_filtered), false);
    table_fact(table, "from_ns", cell_count(profile->bins.from_ns), false);
    table_fact(table, "until_ns", cell_count(profile->bins.until_ns), false);
}

static struct event_overview build_event(const struct profile *profile, struct sources *sources,
                                         size_t most_cells)
{
    struct event_overview event;
    struct table **tables = event.tables;
    for (unsigned i = 0; i < OVERVIEW_TABLE_COUNT; i++)
        tables[i] = table_new();

    AUTO(blame) *blame = blame_fit(profile);
    AUTO(costs) *sites = costs_group(profile, blame, GROUP_SITE);
    AUTO(promotions) *promotions = promotions_bound(profile);
    g_autofree uint64_t *ceilings = promotions_of_rows(promotions, blame, sites);
    struct code_view view = {profile, sites, GROUP_SITE, ceilings, .shows_landings = true};
    provenance_describe(profile, tables[OVERVIEW_SITES]);
    add_wording(profile, tables[OVERVIEW_SITES]);
    report_describe(&view, blame, promotions, false, tables[OVERVIEW_SITES]);
    code_view_fill(&view, TOP_SITES, sources, tables[OVERVIEW_SITES]);
    gather_list_of_top_sites(profile, blame, sites, TOP_SITES, tables[OVERVIEW_GATHERS]);

    g_autoptr(GArray) rows = code_view_rows(&view, TOP_SITES);
    g_autofree struct excerpt *excerpts =
        excerpts_fill(profile, blame, sites, rows, sources,
                      (struct excerpt_tables){tables[OVERVIEW_LISTING], tables[OVERVIEW_FLOWS],
                                              tables[OVERVIEW_SOURCE]});
    add_notes(&view, blame, rows, excerpts, tables[OVERVIEW_NOTES]);
    seating_fill(profile,
                 (struct seating_tables){tables[OVERVIEW_MEMBERS], tables[OVERVIEW_THREADS],
                                         tables[OVERVIEW_CPUS], tables[OVERVIEW_SEATS]});
    event.cube = cube_build(profile, blame, sites, rows, most_cells);
    return event;
}

struct overview *overview_build(const struct profile *profile, struct sources *sources)
{
    const struct run *run = profile->capture->run;
    struct overview *overview = g_new0(struct overview, 1);
    overview->title = *run->subject ? run->subject : profile->capture->imported_from ?: "";
    unsigned left = 0;
    for (unsigned i = 0; i < run->event_count; i++)
        left += siblings_include(profile, i);

    size_t room = MOST_CELLS;
    for (unsigned i = 0; left; i++) {
        if (!siblings_include(profile, i))
            continue;
        AUTO(profile) *other = siblings_load(profile, i);
        if (!other && i != profile->event_index) {
            left--; /* it is past a limit, which -e with its name would tell */
            continue;
        }
        if (!other)
            overview->first_shown = overview->event_count;
        struct event_overview event = build_event(other ?: profile, sources, room / left--);
        overview->events[overview->event_count++] = event;
        room -= MIN(room, event.cube->cells->len);
    }
    return overview;
}

void overview_free(struct overview *overview)
{
    for (unsigned i = 0; overview && i < overview->event_count; i++) {
        for (unsigned k = 0; k < OVERVIEW_TABLE_COUNT; k++)
            table_free(overview->events[i].tables[k]);
        cube_free(overview->events[i].cube);
    }
    g_free(overview);
}
