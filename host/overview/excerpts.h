/* The code around some sites: its instructions, its source, and where its samples were moved. */
#pragma once

#include "host/base/table.h"
#include "host/profile/costs.h"
#include "host/profile/sources.h"

/* Rows of the listing. They are none for a site whose code is not known. */
struct excerpt {
    size_t first, end;
    bool is_cut; /* its function has more */
};

struct excerpt_tables {
    struct table *listing; /* the rows of `annotate` */
    struct table *flows;   /* `events` landed on listing row `from`, and were blamed on row `to` */
    struct table *source;  /* `file`, `line`, `text` and `is_newer` */
};

/* Fills the tables. Returns an excerpt for each of `rows`, which holds rows of `sites` as uint32_t;
 * sites that lie close together share one. Free with g_free. */
struct excerpt *excerpts_fill(const struct profile *profile, const struct blame *blame,
                              const struct costs *sites, const GArray *rows,
                              struct sources *sources, struct excerpt_tables tables);
