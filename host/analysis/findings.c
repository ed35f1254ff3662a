#include "host/analysis/findings.h"

#include "host/analysis/wording.h"
#include "host/binary/gathers.h"

static double share_of(const struct profile *profile, uint64_t events)
{
    return profile->total.events ? (double)events / (double)profile->total.events : 0;
}

void findings_of_no_gathers(const struct image *image, const char *path, struct table *table)
{
    table_remark(table, REMARK_FINDING, "%s holds no gather or scatter instruction. %s",
                 text_base_name(path),
                 image_isa(image) == ISA_K1OM
                     ? "ICC emits them only in loops that it vectorises: see -qopt-report."
                     : "For indexed loops, compilers need -O3, a named CPU such as -march=haswell "
                       "and, for sums, -ffast-math.");
}

/* A program's own code, where it has any samples, before that of its libraries. */
static const struct spot *dearest_code(const struct costs *sites)
{
    for (guint row = 0; row < sites->rows->len; row++) {
        const struct spot *spot = &costs_row(sites, row)->spot;
        if (spot->code && !strstr(text_base_name(spot->file->path), ".so"))
            return spot;
    }
    return sites->rows->len && costs_row(sites, 0)->spot.code ? &costs_row(sites, 0)->spot : NULL;
}

static void explain_no_gathers(const struct profile *profile, const struct costs *sites,
                               struct table *table)
{
    const struct spot *spot = dearest_code(sites);
    g_autoptr(GArray) gathers = spot ? gathers_find(spot->image) : NULL;
    if (gathers && !gathers->len)
        findings_of_no_gathers(spot->image, spot->file->path, table);
    else
        table_remark(table, REMARK_FINDING, "No gather or scatter takes any of the %s.",
                     wording_noun(profile->event));
}

static void describe_top_site(const struct profile *profile, const struct cost *top,
                              struct table *table)
{
    if (!top->spot.code)
        return;
    g_autofree char *place = wording_place(top->spot.file->path, spot_place(&top->spot));
    table_remark(table, REMARK_FINDING, "The top site, with %s, is the %s %s %s.",
                 text_percent(share_of(profile, top->attributed)).chars,
                 top->spot.kind == SITE_OTHER ? "instruction" : site_kind_name(top->spot.kind),
                 spot_place(&top->spot).line ? "at" : "in", place);
}

void findings_of_sites(const struct profile *profile, const struct costs *sites,
                       struct table *table)
{
    uint64_t by_kind[SITE_KIND_COUNT] = {0};
    for (guint row = 0; row < sites->rows->len; row++)
        by_kind[costs_row(sites, row)->spot.kind] += costs_row(sites, row)->attributed;
    table_fact(
        table, "gather_share",
        cell_real(CELL_SHARE, share_of(profile, by_kind[SITE_GATHER]), profile->total.events),
        false);
    if (!profile->total.events)
        return;

    if (by_kind[SITE_GATHER] || by_kind[SITE_SCATTER]) {
        g_autofree char *scatters =
            by_kind[SITE_SCATTER]
                ? g_strdup_printf(", and scatters %s",
                                  text_percent(share_of(profile, by_kind[SITE_SCATTER])).chars)
                : g_strdup("");
        table_remark(table, REMARK_FINDING, "Gathers take %s of the %s%s.",
                     text_percent(share_of(profile, by_kind[SITE_GATHER])).chars,
                     wording_noun(profile->event), scatters);
    } else {
        explain_no_gathers(profile, sites, table);
    }
    describe_top_site(profile, costs_row(sites, 0), table);
}
