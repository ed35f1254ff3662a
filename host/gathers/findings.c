#include "host/gathers/findings.h"

#include "host/binary/gathers.h"
#include "host/profile/waiting.h"
#include "host/profile/wording.h"

/* A smaller one would read 0.0%. */
#define LEAST_NAMED_SHARE 0.0005

void findings_of_no_gathers(const struct image *image, const char *path, struct table *table)
{
    table_remark(table, REMARK_FINDING, "%s holds no gather or scatter instruction. %s",
                 text_base_name(path),
                 image_isa(image) == ISA_K1OM
                     ? "ICC emits them only in loops that it vectorises: see -qopt-report."
                     : "For indexed loops to get them, compilers need -O3, a named CPU such as "
                       "-march=haswell and, for sums, -ffast-math.");
}

/* A program's own code, where it has any samples, before that of its libraries. */
static const struct spot *dearest_code(const struct costs *sites)
{
    for (guint row = 0; row < sites->rows->len; row++) {
        const struct spot *spot = &costs_row(sites, row)->spot;
        if (spot->code && !text_library_suffix(text_base_name(spot->file->path)))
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
    else if (gathers && profile->event->cause == CAUSE_ANY) /* other events have the split */
        table_remark(table, REMARK_FINDING, "No gather or scatter takes any of the %s.",
                     wording_noun(profile->event));
}

static void describe_top_site(const struct profile *profile, const struct cost *top,
                              struct table *table)
{
    if (!top->spot.code)
        return;
    g_autofree char *place = wording_spot(&top->spot);
    table_remark(table, REMARK_FINDING, "The top site, with %s, is the %s at %s%s.",
                 text_percent(profile_share(profile, (double)top->attributed)).chars,
                 wording_kind(top->spot.kind), place,
                 waiting_is_likely(top->spot.file) ? ", a library in which threads wait" : "");
}

/* For an event of reads, every kind of cause that has a part. */
static void describe_split(const struct profile *profile, const uint64_t *by_kind,
                           struct table *table)
{
    static const struct {
        enum site_kind kind;
        const char *key, *name;
    } parts[] = {{SITE_GATHER, "gather_share", "Gathers"},
                 {SITE_SCATTER, "scatter_share", "scatters"},
                 {SITE_PREFETCH, "prefetch_share", "software prefetches"},
                 {SITE_LOAD, "load_share", "other loads"},
                 {SITE_STORE, "store_share", "stores"},
                 {SITE_OTHER, "other_share", "other code"},
                 {SITE_UNRESOLVED, "unresolved_share", "unresolved"}};
    enum event_cause cause = profile->event->cause;
    bool lists_all = cause != CAUSE_ANY && cause != CAUSE_BRANCH && cause != CAUSE_CODE;
    g_autoptr(GString) others = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        double share = profile_share(profile, (double)by_kind[parts[i].kind]);
        table_fact(table, parts[i].key, cell_real(CELL_SHARE, share, profile->total.events), false);
        if (i && share >= LEAST_NAMED_SHARE && (lists_all || parts[i].kind == SITE_SCATTER))
            g_string_append_printf(others, ", %s %s", parts[i].name, text_percent(share).chars);
    }
    if (by_kind[SITE_GATHER] || by_kind[SITE_SCATTER] || (lists_all && others->len))
        table_remark(table, REMARK_FINDING, "Gathers take %s of the %s%s.",
                     text_percent(profile_share(profile, (double)by_kind[SITE_GATHER])).chars,
                     wording_noun(profile->event), others->str);
}

void findings_of_sites(const struct profile *profile, const struct costs *sites,
                       struct table *table)
{
    uint64_t by_kind[SITE_KIND_COUNT] = {0};
    for (guint row = 0; row < sites->rows->len; row++)
        by_kind[costs_row(sites, row)->spot.kind] += costs_row(sites, row)->attributed;
    describe_split(profile, by_kind, table);
    if (!profile->total.events)
        return;
    if (profile->event->cause == CAUSE_CODE) {
        table_remark(table, REMARK_FINDING,
                     "These are misses of code, so each row is a %d-byte line of it.",
                     CACHE_LINE_SIZE);
        return;
    }
    describe_top_site(profile, costs_row(sites, 0), table);
    if (!by_kind[SITE_GATHER] && !by_kind[SITE_SCATTER])
        explain_no_gathers(profile, sites, table);
}

void findings_of_skid(const struct blame *blame, struct table *table)
{
    const struct verdict *verdict = blame->verdict;
    g_autofree char *skid = verdict ? skid_describe(&verdict->skid) : NULL;
    table_fact(table, "skid", cell_text(skid), false);
    table_fact(table, "skid_is_fitted", cell_flag(blame->is_skid_fitted), false);
    if (verdict && blame->is_skid_fitted && blame->has_causes)
        table_remark(table, REMARK_HEADING, "Samples land %s (%s).", skid,
                     verdict->rival_count > 1 ? "the likeliest of several fits" : "fitted");
}
