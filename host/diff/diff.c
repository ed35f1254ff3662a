#include "host/diff/diff.h"

#include <math.h>

#include "host/base/error.h"
#include "host/capture/merge.h"
#include "host/profile/wording.h"
#include "host/warnings/gaps.h"
#include "host/warnings/provenance.h"

static const char *const side_names[] = {[BEFORE] = "Before", [AFTER] = "After"};

struct differ {
    const GPtrArray *const *profiles;
    const struct comparison *comparison;
    const struct run_event *event;
    struct table *table;
};

/* Without modifiers such as :u or :pp. A unit mask or a threshold makes another event. */
static size_t length_of_name(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon && !colon[1 + strspn(colon + 1, "ukhpPGHSD")] ? (size_t)(colon - name)
                                                               : strlen(name);
}

bool diff_check(const GPtrArray *const profiles[SIDE_COUNT], GError **error)
{
    const struct profile *first = profiles[BEFORE]->pdata[0];
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        for (guint i = 0; i < profiles[side]->len; i++) {
            const struct profile *other = profiles[side]->pdata[i];
            const char *a = first->event->name, *b = other->event->name;
            size_t length = length_of_name(a);
            if (length != length_of_name(b) || g_ascii_strncasecmp(a, b, length) != 0)
                return error_usage(error,
                                   "%s has %s, but %s has %s: choose one that both have with -e",
                                   first->capture->path, a, other->capture->path, b);
            if (!run_event_check_alike(first->event, first->capture->path, other->event,
                                       other->capture->path, error))
                return false;
        }
    }
    return true;
}

/* The runs that have a warning. */
struct warning {
    const char *text, *first_path;
    unsigned runs;
};

/* What a report on it would open with: its first heading, if it stands for its side, and its
 * warnings, which go to `warnings`. */
static void describe_run(const struct differ *differ, enum side side, guint run,
                         struct numbering *warnings)
{
    const struct profile *profile = differ->profiles[side]->pdata[run];
    const struct capture *capture = profile->capture;
    AUTO(table) *own = table_new();
    provenance_describe(profile, own);
    guint others = differ->profiles[side]->len - 1;
    g_autofree char *more = g_strdup_printf(" and %u more run%s", others, text_plural(others));
    if (!run)
        table_remark(differ->table, REMARK_HEADING, "%s: %s%s (%s)", side_names[side],
                     capture->path, others ? more : "",
                     g_array_index(own->remarks, struct remark, 0).text);
    for (struct remarks each = {own, REMARK_WARNING}; remarks_next(&each);) {
        const char *text = g_string_chunk_insert_const(differ->table->strings, each.text);
        struct warning *warning = numbering_at(warnings, (uintptr_t)text);
        *warning = (struct warning){text, warning->first_path ?: capture->path, warning->runs + 1};
    }
}

static void describe_runs(const struct differ *differ)
{
    struct numbering warnings;
    numbering_init(&warnings, sizeof(struct warning));
    unsigned runs = 0;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        for (guint i = 0; i < differ->profiles[side]->len; i++, runs++)
            describe_run(differ, side, i, &warnings);
    for (uint32_t i = 0; i < warnings.count; i++) {
        const struct warning *warning = numbering_value(&warnings, i);
        if (warning->runs == runs)
            table_remark(differ->table, REMARK_WARNING, "%s", warning->text);
        else
            table_remark(differ->table, REMARK_WARNING, "%s%s: %s", warning->first_path,
                         warning->runs > 1 ? " and others" : "", warning->text);
    }
    numbering_clear(&warnings);
}

static void warn_of_unlike_runs(const struct differ *differ)
{
    const struct capture *before = ((struct profile *)differ->profiles[BEFORE]->pdata[0])->capture;
    const struct capture *after = ((struct profile *)differ->profiles[AFTER]->pdata[0])->capture;
    if (*before->run->host && *after->run->host && differ->event->source != SOURCE_MODEL &&
        strcmp(before->run->host, after->run->host) != 0)
        table_remark(differ->table, REMARK_WARNING,
                     "The runs were on different hosts, which may be the cause of any change.");
    if (merge_member_count(before) != merge_member_count(after))
        table_remark(differ->table, REMARK_WARNING,
                     "The figures are sums over %u ranks before, and over %u after.",
                     merge_member_count(before), merge_member_count(after));
    if (differ->event->scope == SCOPE_CORE)
        table_remark(differ->table, REMARK_WARNING,
                     "Every thread of a core counts the core's %s, so the figures compare only if "
                     "the threads a core are the same.",
                     differ->event->name);
    if (!differ->comparison->can_tell)
        table_remark(differ->table, REMARK_WARNING,
                     "There are no verdicts, as what was not recorded would pass for a gain.");
}

static void describe_inputs(const struct differ *differ)
{
    describe_runs(differ);
    uint64_t samples[SIDE_COUNT] = {0}, lost = 0;
    bool is_complete = true, is_imported = false;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        for (guint i = 0; i < differ->profiles[side]->len; i++) {
            const struct profile *profile = differ->profiles[side]->pdata[i];
            samples[side] += profile->total.samples;
            lost += gaps_loss(profile).samples;
            is_complete &= capture_is_complete(profile->capture);
            is_imported |= profile->capture->kind != CAPTURE_OWN;
        }
    }
    const struct run_event *event = differ->event;
    struct table *table = differ->table;
    table_remark(table, REMARK_HEADING, "%s (%s): %s sample%s before, %s after", event->name,
                 provenance_source_phrase(event->source), text_count(samples[BEFORE]).chars,
                 text_plural(samples[BEFORE]), text_count(samples[AFTER]).chars);
    table_fact(table, "source",
               cell_text(event_source_name(is_imported ? SOURCE_IMPORT : event->source)), true);
    table_fact(table, "event", cell_text(event->name), true);
    table_fact(table, "lost", cell_count(lost), true);
    table_fact(table, "complete", cell_flag(is_complete), true);
    table_fact(table, "samples", cell_count(samples[BEFORE] + samples[AFTER]), false);
    table_fact(table, "unit", cell_text(event->source == SOURCE_TIMER ? "ns" : "events"), false);
    table_fact(table, "runs_before", cell_count(differ->profiles[BEFORE]->len), false);
    table_fact(table, "runs_after", cell_count(differ->profiles[AFTER]->len), false);
    warn_of_unlike_runs(differ);
}

static struct cell amount_of(const struct differ *differ, const struct compared *row,
                             enum side side)
{
    return wording_amount_cell(differ->event, wording_rounded(compared_mean(row, side)).integer);
}

/* Of the cost before; null if there was none. */
static struct cell part_of(const struct compared *row, double amount)
{
    double before = compared_mean(row, BEFORE);
    return cell_real(CELL_SHARE, before > 0 ? amount / before : 0, before > 0);
}

/* A flag for a change in this direction. */
static struct cell has_gone(const struct differ *differ, const struct compared *row, int sign)
{
    return cell_integer(CELL_FLAG, compared_has_changed(row) && compared_difference(row) * sign > 0,
                        differ->comparison->can_tell);
}

static const char *verdict_of(const struct differ *differ, const struct compared *row)
{
    if (!differ->comparison->can_tell)
        return NULL;
    if (!compared_has_changed(row))
        return "noise";
    return compared_difference(row) < 0 ? "better" : "worse";
}

static void describe_total(const struct differ *differ)
{
    const struct compared *total = &differ->comparison->total;
    struct table *table = differ->table;
    struct cell change = part_of(total, compared_difference(total));
    struct cell margin = part_of(total, total->margin);
    const char *verdict = verdict_of(differ, total);
    table_fact(table, "total_before", amount_of(differ, total, BEFORE), false);
    table_fact(table, "total_after", amount_of(differ, total, AFTER), false);
    table_fact(table, "total_change", change, false);
    table_fact(table, "total_margin", margin, false);
    table_fact(table, "total_better", has_gone(differ, total, -1), false);
    table_fact(table, "total_worse", has_gone(differ, total, 1), false);

    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "The total %s went from %s to %s", wording_noun(differ->event),
                    wording_amount(differ->event, compared_mean(total, BEFORE)).chars,
                    wording_amount(differ->event, compared_mean(total, AFTER)).chars);
    if (change.type != CELL_NULL)
        g_string_append_printf(text, " (%+.1f%%)", 100 * change.real);
    if (verdict && compared_has_changed(total))
        g_string_append_printf(text, ": %s", verdict);
    else if (verdict && margin.type != CELL_NULL)
        g_string_append_printf(text, ": within the noise of %s", text_percent(margin.real).chars);
    table_remark(table, REMARK_FINDING, "%s.", text->str);
}

static void describe_sites(const struct differ *differ)
{
    const struct comparison *comparison = differ->comparison;
    unsigned better = 0, worse = 0;
    for (guint i = 0; i < comparison->rows->len; i++) {
        const struct compared *row = &g_array_index(comparison->rows, struct compared, i);
        better += has_gone(differ, row, -1).integer;
        worse += has_gone(differ, row, 1).integer;
    }
    table_fact(differ->table, "changed",
               cell_integer(CELL_FLAG, better || worse || compared_has_changed(&comparison->total),
                            comparison->can_tell),
               false);
    if (!comparison->can_tell || !comparison->rows->len)
        return;
    if (better || worse)
        table_remark(differ->table, REMARK_FINDING,
                     "Beyond the noise, %u site%s got better and %u worse.", better,
                     text_plural(better), worse);
    else
        table_remark(differ->table, REMARK_FINDING, "No site changed by more than the noise.");
}

/* What the verdicts rest on. */
static void describe_noise(const struct differ *differ)
{
    const struct compared *total = &differ->comparison->total;
    double noise = differ->comparison->noise;
    double level = fmax((compared_mean(total, BEFORE) + compared_mean(total, AFTER)) / 2, 1);
    double scatter =
        sqrt(change_scatter(&total->readings[BEFORE], &total->readings[AFTER])) / level;
    bool is_measured = total->readings[BEFORE].runs + total->readings[AFTER].runs > SIDE_COUNT;
    table_fact(differ->table, "noise_assumed", cell_real(CELL_SHARE, noise, true), false);
    table_fact(differ->table, "noise_measured", cell_real(CELL_SHARE, scatter, is_measured), false);
    if (is_measured)
        table_remark(differ->table, REMARK_HEADING,
                     "Figures are means. Equal runs varied by %s, which is weighed against an "
                     "assumed %s (--noise).",
                     text_percent(scatter).chars, text_percent(noise).chars);
    else
        table_remark(
            differ->table, REMARK_HEADING,
            "One run each cannot show how far equal runs vary, so %s is assumed (--noise). "
            "To measure it, repeat them: micprof diff A1 A2 A3 --vs B1 B2 B3",
            text_percent(noise).chars);
}

/* "gather", or "gather>load". Free with g_free. */
static char *word_kinds(const char *before, const char *after)
{
    return before && after && strcmp(before, after) != 0 ? g_strjoin(">", before, after, NULL)
                                                         : g_strdup(after ?: before);
}

static const char *kind_of(const struct compared *row, enum side side)
{
    return row->dearest[side].attributed ? site_kind_name(row->dearest[side].spot.kind) : NULL;
}

static struct cell address_of(const struct compared *row, enum side side)
{
    const struct spot *spot = &row->dearest[side].spot;
    return cell_integer(CELL_ADDRESS, spot->address, spot->has_address);
}

/* "spmv.c:17", or "spmv.c:15>17" for a line that moved. Free with g_free. */
static char *word_place(const struct compared *row, const struct spot *spot, const char *file)
{
    unsigned before = row->position.lines[BEFORE], after = row->position.lines[AFTER];
    if (before && after && before != after)
        return g_strdup_printf("%s:%u>%u", text_base_name(file), before, after);
    if (!file && !row->position.is_whole_function)
        return wording_spot(spot);
    return wording_place(spot_image_path(spot), (struct source_place){file, after ?: before});
}

static void put_identity(const struct compared *row, struct table *table)
{
    const struct spot *spot = &row->dearest[row->dearest[AFTER].attributed ? AFTER : BEFORE].spot;
    const unsigned *lines = row->position.lines;
    const char *file = lines[BEFORE] || lines[AFTER] ? spot_place(spot).file : NULL;
    g_autofree char *kinds = word_kinds(kind_of(row, BEFORE), kind_of(row, AFTER));
    g_autofree char *place = word_place(row, spot, file);
    TABLE_PUT(table, {{NULL, "KIND"}, cell_text(kinds)}, {{NULL, "SOURCE"}, cell_text(place)},
              {{"function", "FUNCTION", CUT_FUNCTION}, cell_text(row->position.function)},
              {{"image"}, cell_text(spot_image_path(spot))}, {{"file"}, cell_text(file)},
              {{"line"}, cell_integer(CELL_ID, lines[AFTER] ?: lines[BEFORE], file)},
              {{"kind"}, cell_text(kind_of(row, AFTER) ?: kind_of(row, BEFORE))},
              {{"address"}, address_of(row, AFTER)},
              {{"line_before"}, cell_integer(CELL_ID, lines[BEFORE], lines[BEFORE])},
              {{"kind_before"}, cell_text(kind_of(row, BEFORE))},
              {{"address_before"}, address_of(row, BEFORE)});
}

static void put_row(const struct differ *differ, const struct compared *row)
{
    const struct compared *total = &differ->comparison->total;
    double difference = compared_difference(row), after = compared_mean(row, AFTER);
    bool is_new = compared_mean(row, BEFORE) == 0, is_gone = after == 0;
    struct cell change = part_of(row, difference);
    g_autofree char *words = is_new || is_gone ? g_strdup(is_new ? "new" : "gone")
                                               : g_strdup_printf("%+.1f%%", 100 * change.real);
    TABLE_PUT(
        differ->table, {{"verdict", "VERDICT"}, cell_text(verdict_of(differ, row))},
        {{"before", "BEFORE"}, amount_of(differ, row, BEFORE)},
        {{"after", "AFTER"}, amount_of(differ, row, AFTER)}, {{NULL, "CHANGE"}, cell_text(words)},
        {{"change"}, change}, {{"margin", "NOISE"}, part_of(row, row->margin)},
        {{"difference"}, cell_real(CELL_REAL, difference, true)},
        {{"impact"}, part_of(total, difference)},
        {{"share"}, cell_real(CELL_SHARE, after / fmax(compared_mean(total, AFTER), 1), true)},
        {{"better"}, has_gone(differ, row, -1)}, {{"worse"}, has_gone(differ, row, 1)},
        {{"new"}, cell_flag(is_new)}, {{"gone"}, cell_flag(is_gone)});
    put_identity(row, differ->table);
    table_end_row(differ->table);
}

struct table *diff_build(const GPtrArray *const profiles[SIDE_COUNT],
                         const struct comparison *comparison, size_t row_limit)
{
    const struct profile *first = profiles[BEFORE]->pdata[0];
    struct differ differ = {profiles, comparison, first->event, table_new()};
    describe_inputs(&differ);
    describe_noise(&differ);
    describe_total(&differ);
    describe_sites(&differ);

    const GArray *rows = comparison->rows;
    put_row(&differ, &(struct compared){.readings = {{1}, {1}}});
    for (guint i = 0; i < MIN(rows->len, row_limit); i++)
        put_row(&differ, &g_array_index(rows, struct compared, i));
    if (rows->len > row_limit)
        table_remark(differ.table, REMARK_DETAIL, "%s more row%s (--top N)",
                     text_count(rows->len - row_limit).chars, text_plural(rows->len - row_limit));
    return differ.table;
}
