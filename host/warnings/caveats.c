#include "host/warnings/caveats.h"

#include "host/profile/members.h"
#include "host/profile/wording.h"
#include "host/warnings/gaps.h"
#include "host/warnings/shortfall.h"

static unsigned count_pmu_events(const struct run *run)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < run->event_count; i++)
        count += run->events[i].source == SOURCE_PMU;
    return count;
}

static void warn_of_sharing(const struct capture *capture, uint32_t index, struct table *table)
{
    const struct run_event *event = &capture->run->events[index];
    double share = profile_running_share(capture, index);
    bool lacks_total = capture->kind == CAPTURE_OWN && !capture->events[index].has_total;
    if (share == 0)
        table_remark(table, REMARK_WARNING,
                     "%s was not counted: it never got a counter. Either the run ended before its "
                     "turn, or another profiler holds the counters.",
                     event->name);
    else if (share < 1)
        table_remark(
            table, REMARK_WARNING,
            "%s had a counter for %s%s of the time, and its figures are scaled up to match.",
            event->name, lacks_total ? "an estimated " : "", text_percent(share).chars);
    else if (lacks_total && !event->turns && event->source == SOURCE_PMU &&
             count_pmu_events(capture->run) > 1)
        table_remark(table, REMARK_WARNING,
                     "The counter's total is missing, so if %s had to share a counter, its "
                     "figures are too low.",
                     event->name);
}

static void warn_of_throttling(const struct capture *capture, uint32_t index, struct table *table)
{
    const struct capture_event *tallied = &capture->events[index];
    const struct run_event *event = &capture->run->events[index];
    uint64_t counted = gaps_own_count(capture, index);
    if (!tallied->throttles)
        return;
    g_autofree char *extent =
        counted && event->period
            ? g_strdup_printf(": the samples stand for %s of the counter's %s",
                              wording_amount(event, (double)tallied->samples * event->period).chars,
                              wording_amount(event, (double)counted).chars)
            : g_strdup("");
    table_remark(
        table, REMARK_WARNING,
        "The kernel throttled the sampling %s time%s, so the figures are too low%s. Record "
        "with a longer period (-c).",
        text_count(tallied->throttles).chars, text_plural(tallied->throttles), extent);
}

void caveats_warn_of_zeros(const struct capture *capture, struct table *table)
{
    const struct run *run = capture->run;
    for (uint32_t i = 0; i < run->event_count; i++) {
        const struct run_event *event = &run->events[i];
        if (event->source != SOURCE_PMU || !capture->events[i].has_total ||
            profile_running_share(capture, i) == 0 || capture_counter_sum(capture, i))
            continue;
        table_remark(table, REMARK_WARNING,
                     "The counter of %s ran, but stayed at zero: either the event never happened, "
                     "or the counter does not work.%s",
                     event->name,
                     count_pmu_events(run) > 1
                         ? " A second counter may fail where the first works, so "
                           "record that event alone."
                         : "");
    }
}

static void warn_of_column(const struct capture *capture, uint32_t index, struct table *table)
{
    const struct capture_event *event = &capture->events[index];
    if (event->has_assumed_cause)
        table_remark(table, REMARK_WARNING,
                     "'%s' is no event that micprof knows, and is taken for data reads that "
                     "missed. To change that, head the column with the event's name.",
                     capture->run->events[index].name);
    if (event->is_in_samples)
        table_remark(table, REMARK_WARNING,
                     "The table gives only samples of %s, so the figures are samples, not events.",
                     capture->run->events[index].name);
}

static bool warn_of_refusals(const struct capture *capture, struct table *table)
{
    const char *first = NULL;
    uint64_t count = 0;
    for (uint32_t i = 0;
         !capture->run->watches_cpus && capture->kind == CAPTURE_OWN && i < capture->threads.count;
         i++) {
        const struct capture_thread *thread = numbering_value(&capture->threads, i);
        if (thread->was_refused && !count++)
            first = thread->name;
    }
    if (!count)
        return false;
    g_autofree char *others =
        count > 1 ? g_strdup_printf(" and %s more", text_count(count - 1).chars) : NULL;
    table_remark(
        table, REMARK_WARNING,
        "The kernel would not let %s%s be sampled, as it will not for a program that is setuid, "
        "setgid or not readable. That work, and that of any children, is in no figure here. "
        "Run a plain, readable copy, or record as root with -a.",
        first, others ?: "");
    return true;
}

static bool warn_of_member(const struct profile *profile, unsigned member, struct table *table)
{
    const struct capture *capture = merge_member(profile->capture, member);
    uint32_t event = merge_member_event(profile->capture, member, profile->event_index);
    struct loss loss = gaps_warn(profile, member, table);
    warn_of_sharing(capture, event, table);
    warn_of_throttling(capture, event, table);
    caveats_warn_of_zeros(capture, table);
    warn_of_column(capture, event, table);
    bool was_refused = warn_of_refusals(capture, table);
    struct yield yield = {profile->member_wholes[member], gaps_own_count(capture, event),
                          loss.samples};
    return shortfall_warn(capture, event, yield, table) || was_refused || loss.samples;
}

static void add_notices(const struct run *run, struct table *table)
{
    for (guint i = 0; i < run->notices->len; i++)
        table_remark(table, REMARK_WARNING, "%s", (const char *)run->notices->pdata[i]);
}

/* Members' warnings that differ in their figures at most. */
struct complaint {
    const char *first_text;
    GArray *members; /* unsigned */
    bool varies;
};

/* A hash of the words, without the numbers among them. */
static uint64_t gist_of(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    uint64_t gist = 0;
    for (char **word = words; *word; word++)
        if (!g_ascii_isdigit((*word)[**word == '(']))
            gist = gist * 1000003 + g_str_hash(*word);
    return gist;
}

static void note_complaint(struct numbering *complaints, const char *text, unsigned member)
{
    struct complaint *complaint = numbering_at(complaints, gist_of(text));
    GArray *members = complaint->members ?: g_array_new(false, false, sizeof(unsigned));
    if (!complaint->members)
        *complaint = (struct complaint){text, members};
    complaint->varies |= strcmp(text, complaint->first_text) != 0;
    if (!members->len || g_array_index(members, unsigned, members->len - 1) != member)
        g_array_append_val(members, member);
}

static void tell_complaint(const struct capture *capture, struct complaint *complaint,
                           struct table *table)
{
    g_autoptr(GArray) members = complaint->members;
    if (!complaint->varies || members->len == 1) {
        g_autofree char *list = members_list(capture, members);
        table_remark(table, REMARK_WARNING, "In %s: %s", list, complaint->first_text);
        return;
    }
    g_autofree char *first = members_name(capture, g_array_index(members, unsigned, 0));
    g_autofree char *others = members_list(capture, g_array_remove_index(members, 0));
    table_remark(table, REMARK_WARNING, "In %s: %s Likewise, with other figures, in %s.", first,
                 complaint->first_text, others);
}

bool caveats_warn(const struct profile *profile, struct table *table)
{
    const struct capture *capture = profile->capture;
    add_notices(capture->run, table);
    if (!capture->merge)
        return warn_of_member(profile, 0, table);

    members_warn(capture, profile->event_index, table);
    AUTO(table) *own = table_new();
    struct numbering complaints;
    numbering_init(&complaints, sizeof(struct complaint));
    bool is_explained = false;
    for (unsigned member = 0, noted = 0; member < merge_member_count(capture); member++) {
        add_notices(merge_member(capture, member)->run, own);
        is_explained |= warn_of_member(profile, member, own);
        for (; noted < own->remarks->len; noted++)
            note_complaint(&complaints, g_array_index(own->remarks, struct remark, noted).text,
                           member);
    }
    for (uint32_t i = 0; i < complaints.count; i++)
        tell_complaint(capture, numbering_value(&complaints, i), table);
    numbering_clear(&complaints);
    return is_explained;
}
