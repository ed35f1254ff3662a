/* The tables of `micprof report`. */
#pragma once

#include "host/base/table.h"
#include "host/profile/sources.h"
#include "host/views/code_view.h"
#include "host/views/promotions.h"

enum view {
    VIEW_SITE,
    VIEW_INSN,
    VIEW_LINE,
    VIEW_FUNCTION,
    VIEW_THREAD,
    VIEW_CPU,
    VIEW_CORE,
    VIEW_RANK
};

/* The findings that a code view leads with. */
void report_describe(const struct code_view *view, const struct blame *blame,
                     const struct promotions *promotions, bool gives_advice, struct table *table);

/* Code views hold the `row_limit` dearest rows; the others hold all. Sites get their ceilings on
 * promoted fills from a profile with BREAKDOWN_CORE_LOCATION. */
struct table *report_build(const struct profile *profile, enum view view, size_t row_limit,
                           struct sources *sources);
