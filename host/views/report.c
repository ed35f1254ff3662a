#include "host/views/report.h"

#include "host/balance/balance.h"
#include "host/gathers/findings.h"
#include "host/gathers/gather_notes.h"
#include "host/views/calibrated.h"
#include "host/views/load_view.h"
#include "host/views/shared_lines.h"
#include "host/warnings/provenance.h"

void report_describe(const struct code_view *view, const struct blame *blame,
                     const struct promotions *promotions, bool gives_advice, struct table *table)
{
    const struct profile *profile = view->profile;
    findings_of_skid(blame, table);
    calibrated_describe(profile, table);
    if (view->grouping != GROUP_SITE)
        return;
    findings_of_sites(profile, view->costs, table);
    if (gives_advice)
        gather_notes_verdicts(profile, blame, view->costs, table);
    promotions_describe(promotions, table);
    shared_lines_describe(profile, view->costs, table);
    balance_describe(profile, table);
}

static void add_code_view(const struct profile *profile, enum grouping grouping, size_t row_limit,
                          struct sources *sources, struct table *table)
{
    AUTO(blame) *blame = blame_fit(profile);
    AUTO(costs) *costs = costs_group(profile, blame, grouping);
    AUTO(promotions) *promotions = grouping == GROUP_SITE ? promotions_bound(profile) : NULL;
    g_autofree uint64_t *ceilings = promotions_of_rows(promotions, blame, costs);
    struct code_view view = {profile, costs, grouping, ceilings};
    report_describe(&view, blame, promotions, true, table);
    code_view_fill(&view, row_limit, sources, table);
}

struct table *report_build(const struct profile *profile, enum view view, size_t row_limit,
                           struct sources *sources)
{
    G_STATIC_ASSERT(VIEW_FUNCTION - VIEW_SITE == GROUP_FUNCTION - GROUP_SITE);
    G_STATIC_ASSERT(VIEW_RANK - VIEW_THREAD == UNIT_RANK - UNIT_THREAD);
    struct table *table = table_new();
    provenance_describe(profile, table);
    if (view <= VIEW_FUNCTION) {
        add_code_view(profile, view - VIEW_SITE, row_limit, sources, table);
    } else {
        calibrated_describe(profile, table);
        balance_describe(profile, table);
        AUTO(promotions) *promotions = view == VIEW_CORE ? promotions_bound(profile) : NULL;
        promotions_describe(promotions, table);
        load_view_fill(profile, view - VIEW_THREAD, promotions, table);
    }
    return table;
}
