#include "host/profile/members.h"

#include "host/base/text.h"

enum { PATHS_LISTED = 3, RANGES_LISTED = 12 };

static int32_t rank_of(const struct capture *capture, unsigned member)
{
    return merge_member(capture, member)->run->rank;
}

bool members_are_ranks(const struct capture *capture)
{
    for (unsigned i = 0; i < merge_member_count(capture); i++)
        if (rank_of(capture, i) == WIRE_NONE ||
            (i && rank_of(capture, i) == rank_of(capture, i - 1)))
            return false;
    return true;
}

char *members_name(const struct capture *capture, unsigned member)
{
    return members_are_ranks(capture) ? g_strdup_printf("rank %d", rank_of(capture, member))
                                      : g_strdup(merge_member(capture, member)->path);
}

/* Rising ranks, as "0-3,7". */
struct ranges {
    GString *text;
    unsigned count;
    uint64_t ranks;
};

static void add_range(struct ranges *ranges, int32_t first, int32_t last)
{
    if (first > last)
        return;
    ranges->ranks += last - first + 1;
    if (ranges->count++ == RANGES_LISTED)
        g_string_append(ranges->text, ",...");
    if (ranges->count > RANGES_LISTED)
        return;
    g_string_append_printf(ranges->text, "%s%d", ranges->count > 1 ? "," : "", first);
    if (last > first)
        g_string_append_printf(ranges->text, "-%d", last);
}

static char *list_ranks(const struct capture *capture, const GArray *members)
{
    const unsigned *chosen = (const unsigned *)members->data;
    struct ranges ranges = {g_string_new(members->len > 1 ? "ranks " : "rank ")};
    for (guint i = 0, first = 0; i < members->len; i++) {
        int32_t rank = rank_of(capture, chosen[i]);
        if (i + 1 == members->len || rank_of(capture, chosen[i + 1]) != rank + 1) {
            add_range(&ranges, rank_of(capture, chosen[first]), rank);
            first = i + 1;
        }
    }
    return g_string_free(ranges.text, false);
}

char *members_list(const struct capture *capture, const GArray *members)
{
    if (members_are_ranks(capture))
        return list_ranks(capture, members);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(members->len, PATHS_LISTED); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               merge_member(capture, g_array_index(members, unsigned, i))->path);
    if (members->len > PATHS_LISTED)
        g_string_append_printf(text, " and %u more", members->len - PATHS_LISTED);
    return g_string_free(text, false);
}

void members_put_host(const struct capture *capture, const struct run *run, struct table *table)
{
    TABLE_PUT(table, {{"host", merge_host_count(capture) > 1 ? "HOST" : NULL},
                      cell_text(run && *run->host ? run->host : NULL)});
}

void members_put(const struct capture *capture, unsigned member, bool are_ranks,
                 struct table *table)
{
    const struct capture *own = merge_member(capture, member);
    TABLE_PUT(table,
              {{"rank", rank_of(capture, 0) != WIRE_NONE ? "RANK" : NULL},
               cell_integer(CELL_ID, own->run->rank, own->run->rank != WIRE_NONE)},
              {{"input", are_ranks ? NULL : "INPUT"}, cell_text(own->path)});
    members_put_host(capture, own->run, table);
}

static bool warn_of_doubles(const struct capture *capture, struct table *table)
{
    for (unsigned i = 1; i < merge_member_count(capture); i++) {
        const struct capture *a = merge_member(capture, i - 1), *b = merge_member(capture, i);
        if (b->run->rank == WIRE_NONE)
            break;
        if (a->run->rank == b->run->rank)
            table_remark(table, REMARK_WARNING,
                         "%s and %s are both rank %d, probably of different runs. All inputs are "
                         "added up.",
                         a->path, b->path, a->run->rank);
        else if (!run_is_of_same_job(a->run, b->run))
            table_remark(table, REMARK_WARNING,
                         "%s and %s are from different jobs. All inputs are added up.", a->path,
                         b->path);
        else
            continue;
        return true;
    }
    return false;
}

static void warn_of_missing(const struct capture *capture, struct table *table)
{
    int32_t count = (int32_t)merge_member(capture, 0)->run->rank_count, next = 0;
    g_autoptr(GString) text = g_string_new(NULL);
    struct ranges missing = {text};
    for (unsigned i = 0; i < merge_member_count(capture); i++) {
        add_range(&missing, next, MIN(rank_of(capture, i), count) - 1);
        next = rank_of(capture, i) + 1;
    }
    add_range(&missing, next, count - 1);
    if (missing.ranks)
        table_remark(table, REMARK_WARNING, "Of the job's %s ranks, %s %s in no figure here: %s.",
                     text_count(count).chars, text_count(missing.ranks).chars,
                     missing.ranks == 1 ? "is" : "are", text->str);
}

/* Whole CPUs that two members watched at once. */
static void warn_of_overlap(const struct capture *capture, struct table *table)
{
    g_autofree const struct capture **watchers =
        g_new0(const struct capture *, merge_host_count(capture));
    for (unsigned i = 0; i < merge_member_count(capture); i++) {
        const struct capture *b = merge_member(capture, i);
        const struct capture **slot = &watchers[merge_host_of(capture, i)], *a = *slot;
        if (!b->run->watches_cpus)
            continue;
        *slot = b;
        if (a && a->run->started_us < b->run->started_us + b->duration_ns / 1000 &&
            b->run->started_us < a->run->started_us + a->duration_ns / 1000) {
            table_remark(table, REMARK_WARNING,
                         "%s and %s sampled whole CPUs of one host at the same time. Whatever ran "
                         "on a CPU that both watched is counted twice.",
                         a->path, b->path);
            return;
        }
    }
}

static void warn_of_periods(const struct capture *capture, uint32_t event, struct table *table)
{
    const struct capture *first = merge_member(capture, 0);
    uint64_t period = first->run->events[merge_member_event(capture, 0, event)].period;
    for (unsigned i = 1; i < merge_member_count(capture); i++) {
        const struct capture *other = merge_member(capture, i);
        if (other->run->events[merge_member_event(capture, i, event)].period == period)
            continue;
        table_remark(table, REMARK_WARNING,
                     "%s and %s were sampled with different periods. Each sample counts for its "
                     "own, so the sums hold, but the intervals may be too narrow.",
                     first->path, other->path);
        return;
    }
}

void members_warn(const struct capture *capture, uint32_t event, struct table *table)
{
    if (!capture->merge)
        return;
    if (!warn_of_doubles(capture, table) && members_are_ranks(capture))
        warn_of_missing(capture, table);
    warn_of_overlap(capture, table);
    warn_of_periods(capture, event, table);
}
