#include "host/views/explanation.h"

#include <inttypes.h>

#include "host/base/order.h"
#include "host/blame/readers.h"
#include "host/profile/wording.h"
#include "host/views/promotions.h"

enum { NAMED_LIMIT = 3 };

struct explainer {
    const struct profile *profile;
    const struct blame *blame;
    const struct costs *sites;
    const uint64_t *ceilings;
    const struct spot *spot;
    struct table *table;
};

/* Events that went between the spot and a site's row, or a landing's spot. */
struct flow_part {
    uint32_t other;
    double events;
};

static int compare_parts(const void *left, const void *right)
{
    const struct flow_part *a = left, *b = right;
    return ORDER(b->events, a->events) ?: ORDER(a->other, b->other);
}

static bool is_same_insn(const struct spot *a, const struct spot *b)
{
    return a->code == b->code && a->index == b->index;
}

/* With `site` NUMBERING_NONE, the sites that take what landed on the spot; otherwise the landings
 * that this site takes from. Largest first. */
static GArray *find_parts(const struct explainer *explainer, uint32_t site)
{
    const struct blame *blame = explainer->blame;
    struct numbering sums;
    numbering_init(&sums, sizeof(struct flow_part));
    for (uint32_t location = 0; location < explainer->profile->locations.count; location++) {
        const struct location_tally *tally =
            numbering_value(&explainer->profile->locations, location);
        uint32_t landing = blame->landings[location];
        for (uint32_t k = blame->first_share[location]; k < blame->first_share[location + 1]; k++) {
            uint32_t row = explainer->sites->row_of[blame_share(blame, k)->spot];
            bool counts = site == NUMBERING_NONE
                              ? is_same_insn(spots_get(&blame->spots, landing), explainer->spot)
                              : row == site;
            if (!counts || row == NUMBERING_NONE || !tally->kept.events)
                continue;
            uint32_t other = site == NUMBERING_NONE ? row : landing;
            struct flow_part *part = numbering_at(&sums, other);
            part->other = other;
            part->events += blame_share(blame, k)->fraction * (double)tally->kept.events;
        }
    }
    GArray *parts = g_array_new(false, false, sizeof(struct flow_part));
    g_array_append_vals(parts, sums.values, sums.count);
    g_array_sort(parts, compare_parts);
    numbering_clear(&sums);
    return parts;
}

/* Steps back from the spot to the nearest access of a site; 0 if there is none in reach. */
static unsigned distance_to(const struct spot *spot, const struct spot *site, uint32_t *access)
{
    struct numbering distances;
    numbering_init(&distances, sizeof(unsigned));
    numbering_add(&distances, spot->index);
    unsigned found = 0;
    for (uint32_t next = 0; spot->code == site->code && next < distances.count && !found; next++) {
        unsigned distance = *(unsigned *)numbering_value(&distances, next) + 1;
        struct index_list before = code_predecessors(spot->code, distances.keys[next]);
        for (uint32_t i = 0; i < before.count && distance <= READER_REACH && !found; i++) {
            const struct insn *insn = &spot->code->insns[ *access = index_at(before, i)];
            if (insn->site == site->index && insn->kind == site->kind)
                found = distance;
            else if (numbering_find(&distances, *access) == NUMBERING_NONE)
                *(unsigned *)numbering_at(&distances, *access) = distance;
        }
    }
    numbering_clear(&distances);
    return found;
}

/* The register in which the spot gets what a load brought, as the load writes it; or NULL. */
static char *passed_register(const struct spot *spot, uint32_t load)
{
    const struct insn *insn = &spot->code->insns[load];
    struct readers readers = readers_of(spot->code, load);
    bool is_reader = false;
    for (unsigned i = 0; i < readers.count; i++)
        is_reader |= readers.list[i].index == spot->index;
    uint64_t passed = readers_loaded_registers(insn) & insn_registers(spot_insn(spot))->reads;
    if (!is_reader || !(passed & ~(1ULL << REGISTER_FLAGS)))
        return NULL;

    /* In AT&T syntax the destination comes last, before any mask in braces. */
    g_autofree char *text = code_format(spot->image, insn);
    const char *last = g_strrstr(text, " %");
    return last ? g_strndup(last + 2, strcspn(last + 2, " {,")) : NULL;
}

static char *name_site(const struct spot *site)
{
    g_autofree char *place = wording_spot(site);
    return spot_place(site).line ? g_strdup_printf("%s (0x%" PRIx64 ")", place, site->address)
                                 : g_steal_pointer(&place);
}

/* "gather"; or, for an instruction that is no access, "`vdivpd`". */
static char *name_kind(const struct spot *site)
{
    if (site->kind != SITE_OTHER)
        return g_strdup(wording_kind(site->kind));
    g_autofree char *text = code_format(site->image, &site->code->insns[site->index]);
    return g_strdup_printf("`%.*s`", (int)strcspn(text, " "), text);
}

static void add_ceiling(const struct explainer *explainer, uint32_t row, double events,
                        GString *text)
{
    if (explainer->ceilings)
        g_string_append_printf(
            text, "; at most %s can be promoted code reads",
            wording_amount(explainer->profile->event, MIN((double)explainer->ceilings[row], events))
                .chars);
}

static void name_cause(const struct explainer *explainer, struct flow_part part, bool is_only)
{
    const struct run_event *event = explainer->profile->event;
    const struct spot *site = &costs_row(explainer->sites, part.other)->spot;
    g_autofree char *amount = g_strdup_printf(
        "%s%s%s %s", is_only ? (event->source == SOURCE_TIMER ? "this " : "these ") : "",
        wording_amount(event, part.events).chars,
        !is_only                        ? " of the"
        : event->source == SOURCE_TIMER ? " of"
                                        : "",
        wording_noun(event));
    g_autoptr(GString) text = g_string_new(NULL);
    if (!site->code) {
        g_string_printf(text, "No cause is in reach for %s, so the cause stays unresolved", amount);
    } else if (is_same_insn(site, explainer->spot)) {
        g_string_printf(text, "It keeps %s", amount);
    } else {
        uint32_t access = 0;
        unsigned distance = distance_to(explainer->spot, site, &access);
        g_autofree char *name = distance ? passed_register(explainer->spot, access) : NULL;
        g_autofree char *where = name_site(site);
        g_autofree char *cause = name_kind(site);
        if (name)
            g_string_printf(text, "It uses %s from the %s ", name, cause);
        else
            g_string_printf(text, "It runs after the %s ", cause);
        if (distance)
            g_string_append_printf(text, "%u instruction%s earlier, ", distance,
                                   text_plural(distance));
        bool is_elsewhere = site->function != explainer->spot->function && spot_function_name(site);
        g_string_append_printf(text, "at %s%s%s, which takes %s", where,
                               is_elsewhere ? ", in " : "",
                               is_elsewhere ? spot_function_name(site) : "", amount);
    }
    add_ceiling(explainer, part.other, part.events, text);
    table_remark(explainer->table, REMARK_FINDING, "%s.", text->str);
}

static void name_twin(const struct explainer *explainer, uint32_t row)
{
    const struct cost *cost = costs_row(explainer->sites, row);
    if (!cost->is_ambiguous)
        return;
    g_autofree char *own = name_site(&cost->spot);
    const struct spot *twin =
        cost->twin != NUMBERING_NONE ? &costs_row(explainer->sites, cost->twin)->spot : NULL;
    g_autofree char *where = twin ? name_site(twin) : NULL;
    g_autofree char *other = twin ? g_strdup_printf("the %s at %s", wording_kind(twin->kind), where)
                                  : g_strdup("a cause that is out of reach");
    table_remark(explainer->table, REMARK_FINDING,
                 "The samples cannot tell the %s at %s from %s. Samples from more of the program "
                 "may, or --skid.",
                 wording_kind(cost->spot.kind), own, other);
}

static const char *why_no_cause(const struct insn *insn, enum event_cause cause)
{
    if (cause == CAUSE_CODE || graph_can_cause(insn, cause))
        return NULL;
    if (cause == CAUSE_READ || cause == CAUSE_ACCESS)
        return cause == CAUSE_READ ? "reads no memory" : "touches no memory";
    return cause == CAUSE_WRITE ? "writes no memory" : "is not of the kind that this event counts";
}

static void explain_landed(const struct explainer *explainer)
{
    const struct run_event *event = explainer->profile->event;
    const struct insn *insn = spot_insn(explainer->spot);
    g_autoptr(GArray) parts = find_parts(explainer, NUMBERING_NONE);
    double landed = 0;
    for (guint i = 0; i < parts->len; i++)
        landed += g_array_index(parts, struct flow_part, i).events;
    const char *alibi = why_no_cause(insn, event->cause);
    if (!parts->len) {
        table_remark(explainer->table, REMARK_FINDING, "No sample landed on it.");
        return;
    }
    g_autofree char *reason =
        explainer->blame->method == BLAME_NONE
            ? g_strdup(event->cause == CAUSE_CODE ? "Code misses belong to its whole cache line."
                                                  : "This event's addresses are exact.")
        : alibi ? g_strdup_printf("It %s, so it caused none of them.", alibi)
                : g_strdup("Samples land after their cause.");
    table_remark(explainer->table, REMARK_FINDING, "%s%s %s landed on it. %s",
                 wording_amount(event, landed).chars, event->source == SOURCE_TIMER ? " of" : "",
                 wording_noun(event), reason);
    for (guint i = 0; explainer->blame->method != BLAME_NONE && i < MIN(parts->len, NAMED_LIMIT);
         i++)
        name_cause(explainer, g_array_index(parts, struct flow_part, i), parts->len == 1);
    uint32_t dearest = g_array_index(parts, struct flow_part, 0).other;
    if (!is_same_insn(&costs_row(explainer->sites, dearest)->spot, explainer->spot))
        name_twin(explainer, dearest);
}

static void explain_blamed(const struct explainer *explainer, uint32_t row)
{
    const struct run_event *event = explainer->profile->event;
    const struct cost *cost = costs_row(explainer->sites, row);
    g_autoptr(GArray) parts = find_parts(explainer, row);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s is blamed for %s, %s of all the %s (95%% interval: %s to %s)",
                    is_same_insn(&cost->spot, explainer->spot) ? "It"
                                                               : "The site that it is part of",
                    wording_amount(event, (double)cost->attributed).chars,
                    text_percent(profile_share(explainer->profile, (double)cost->attributed)).chars,
                    wording_noun(event), wording_amount(event, cost->low).chars,
                    wording_amount(event, cost->high).chars);
    add_ceiling(explainer, row, (double)cost->attributed, text);
    for (guint i = 0; i < MIN(parts->len, NAMED_LIMIT); i++) {
        struct flow_part part = g_array_index(parts, struct flow_part, i);
        g_string_append_printf(text, "%s0x%" PRIx64 " (%s)", i ? ", " : ". Its samples landed on ",
                               spots_get(&explainer->blame->spots, part.other)->address,
                               wording_amount(event, part.events).chars);
    }
    table_remark(explainer->table, REMARK_FINDING, "%s%s.", text->str,
                 parts->len > NAMED_LIMIT ? " and others" : "");
}

static void explain_instruction(const struct explainer *explainer)
{
    const struct spot *spot = explainer->spot;
    g_autofree char *text = code_format(spot->image, spot_insn(spot));
    g_autofree char *place = name_site(spot);
    table_remark(explainer->table, REMARK_FINDING, "The instruction at %s is `%s`.", place, text);
    explain_landed(explainer);
}

void explanation_add(const struct profile *profile, const struct blame *blame,
                     const struct spot *spot, struct table *table)
{
    AUTO(costs) *sites = costs_group(profile, blame, GROUP_SITE);
    AUTO(promotions) *promotions = promotions_bound(profile);
    g_autofree uint64_t *ceilings = promotions_of_rows(promotions, blame, sites);
    struct explainer explainer = {profile, blame, sites, ceilings, spot, table};

    explain_instruction(&explainer);

    struct spot site = spot_site(spot);
    for (guint row = 0; blame->method != BLAME_NONE && row < sites->rows->len; row++) {
        if (!is_same_insn(&costs_row(sites, row)->spot, &site))
            continue;
        if (costs_row(sites, row)->attributed)
            explain_blamed(&explainer, row);
        name_twin(&explainer, row);
    }
    if (!ceilings)
        promotions_describe(promotions, table);
}

void explanation_of_site(const struct code_view *view, const struct blame *blame, uint32_t row,
                         struct table *table)
{
    const struct spot *site = &costs_row(view->costs, row)->spot;
    struct explainer explainer = {view->profile, blame, view->costs, view->ceilings, site, table};
    if (!site->code)
        return;
    g_autoptr(GArray) parts = find_parts(&explainer, row);
    if (blame->method != BLAME_NONE && costs_row(view->costs, row)->attributed && parts->len) {
        explain_blamed(&explainer, row);
        explainer.spot = spots_get(&blame->spots, g_array_index(parts, struct flow_part, 0).other);
    }
    if (explainer.spot->code)
        explain_instruction(&explainer);
}
