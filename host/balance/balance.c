#include "host/balance/balance.h"

#include <inttypes.h>
#include <math.h>

#include "host/balance/agent_core.h"
#include "host/profile/members.h"
#include "host/profile/statistics.h"
#include "host/profile/wording.h"

enum {
    FEWEST_SAMPLES = 20,    /* with fewer in the busiest thread, one with none need not be idle */
    PLENTY_FOR_MANY = 1000, /* but so many in all still show how a large team differs */
};

enum verdict {
    /* With no ratio */
    VERDICT_ALONE,
    VERDICT_OMITS_CPUS,
    VERDICT_PASSING,
    /* With one */
    VERDICT_TOO_FEW,
    VERDICT_EVEN,
    VERDICT_UNSURE, /* the ratio is high, but may be chance */
    VERDICT_UNEVEN, /* by a tenth or more, and beyond sampling error */
};

static const char *const phrases[] = {
    [VERDICT_OMITS_CPUS] = "are not compared, as they may have run on CPUs that are left out",
    [VERDICT_PASSING] = "are not compared, as few of them lived at the same time",
    [VERDICT_TOO_FEW] = "have too few samples to compare",
    [VERDICT_EVEN] = "are even: the busiest is within 10% of the mean",
    [VERDICT_UNSURE] = "differ by no more than sampling error",
    [VERDICT_UNEVEN] = "are imbalanced"};

static const double noticeable_share = 0.05;

/* Of two or more struct load. `ratio` is that of the busiest to the mean. */
static enum verdict compare(const struct profile *profile, const GArray *loads, struct tally most,
                            double *ratio)
{
    const double noticeable_ratio = 1.1;
    struct tally work = {0};
    double sum_of_squares = 0;
    for (guint i = 0; i < loads->len; i++) {
        struct tally own = g_array_index(loads, struct load, i).working;
        tally_add(&work, own);
        sum_of_squares += (double)own.events * (double)own.events;
    }
    if (profile->omits_cpus)
        return VERDICT_OMITS_CPUS;

    *ratio = (double)most.events * loads->len / (double)work.events;
    if (most.samples < FEWEST_SAMPLES && work.samples < PLENTY_FOR_MANY)
        return VERDICT_TOO_FEW;
    if (*ratio < noticeable_ratio)
        return VERDICT_EVEN;

    /* Where periods differ, the coarsest samples set the noise. */
    double weight = (double)work.events / (double)work.samples;
    for (unsigned i = 0; profile->capture->merge && i < merge_member_count(profile->capture); i++)
        weight = fmax(weight, (double)profile->member_wholes[i].events /
                                  (double)MAX(profile->member_wholes[i].samples, 1));
    struct counts counts = {loads->len, (double)work.events / weight,
                            sum_of_squares / weight / weight, (double)most.events / weight};
    return profile->event->period == 1 || statistics_differ(counts) ? VERDICT_UNEVEN
                                                                    : VERDICT_UNSURE;
}

static enum verdict judge(const struct profile *profile, const struct team *team, double *ratio)
{
    uint64_t work = 0;
    for (guint i = 0; i < team->members->len; i++)
        work += g_array_index(team->members, struct load, i).working.events;
    if (work < (team->all.events - team->serial.events - team->waiting.events) / 4)
        return VERDICT_PASSING;
    return team->members->len < 2 ? VERDICT_ALONE
                                  : compare(profile, team->members, team->busiest.working, ratio);
}

double balance_imbalance(const struct profile *profile, const struct team *team)
{
    double ratio = 0;
    return judge(profile, team, &ratio) == VERDICT_UNEVEN ? ratio : NAN;
}

static void add_verdict(const struct profile *profile, const struct team *team,
                        enum verdict verdict, double ratio, GString *text)
{
    unsigned threads = team->members->len + (verdict == VERDICT_PASSING ? team->passing : 0);
    struct origin busiest = merge_thread(profile->capture, team->busiest.id);
    g_string_append_printf(text, " The %s threads", text_count(threads).chars);
    if (profile->capture->merge) {
        g_autofree char *member = members_name(profile->capture, busiest.member);
        g_string_append_printf(text, " of the busiest process, in %s,", member);
    }
    g_string_append_printf(text, " %s", phrases[verdict]);
    if (verdict == VERDICT_UNEVEN)
        g_string_append_printf(text, ": thread %" PRId64 " has %.2f times the mean", busiest.id,
                               ratio);
    g_string_append_c(text, '.');
    AUTO(agent_core) *agent = verdict == VERDICT_UNEVEN ? agent_core_find(profile) : NULL;
    if (agent_core_was_shared_by(agent, team->busiest.id))
        g_string_append(text, " It shared a core with micprof's agent, which may be why.");
}

static void add_waiting(const struct profile *profile, double share, GString *text)
{
    if (share >= noticeable_share)
        g_string_append_printf(
            text, " That leaves out the %s spent in %s.", text_percent(share).chars,
            profile->has_mpi_samples ? "MPI and OpenMP libraries" : "the OpenMP runtime");
}

static void add_idle(const struct profile *profile, const struct team *team, GString *text)
{
    if (team->idle && profile->event->source == SOURCE_TIMER)
        g_string_append_printf(text, " %u of them %s idle.", team->idle,
                               team->idle == 1 ? "was" : "were");
    else if (team->idle)
        g_string_append_printf(text, " %u of them had next to no %s.", team->idle,
                               wording_noun(profile->event));
    if (team->helpers)
        g_string_append_printf(text, " %u more, idle throughout, %s.", team->helpers,
                               team->helpers == 1 ? "is taken for a helper"
                                                  : "are taken for helpers");
    if (team->passing)
        g_string_append_printf(text, " %s short-lived thread%s left out.",
                               text_count(team->passing).chars,
                               team->passing == 1 ? " is" : "s are");
}

/* A rank whose capture is cut short, or lost samples, would seem to have had less to do. */
static GArray *comparable_ranks(const struct profile *profile)
{
    g_autoptr(GArray) all = loads_by(profile, UNIT_RANK);
    GArray *ranks = g_array_new(false, false, sizeof(struct load));
    for (guint i = 0; i < all->len; i++) {
        const struct capture *own = merge_member(profile->capture, i);
        if (capture_is_complete(own) && own->lost_records <= profile->member_wholes[i].samples / 50)
            g_array_append_val(ranks, g_array_index(all, struct load, i));
    }
    return ranks;
}

static enum verdict describe_ranks(const struct profile *profile, double *ratio, GString *text)
{
    const struct capture *capture = profile->capture;
    g_autoptr(GArray) ranks = comparable_ranks(profile);
    if (ranks->len < 2 || !members_are_ranks(capture) || profile->query.tids)
        return VERDICT_ALONE;
    const struct load *first = (const struct load *)ranks->data, *most = first, *least = first;
    struct tally all = {0}, work = {0};
    for (const struct load *rank = first; rank < first + ranks->len; rank++) {
        most = rank->working.events > most->working.events ? rank : most;
        least = rank->working.events < least->working.events ? rank : least;
        tally_add(&all, rank->all);
        tally_add(&work, rank->working);
    }
    if (!work.events)
        return VERDICT_ALONE;

    enum verdict verdict = compare(profile, ranks, most->working, ratio);
    g_string_printf(text, "The %s ranks %s%s", text_count(ranks->len).chars,
                    ranks->len < merge_member_count(capture) ? "with whole captures " : "",
                    phrases[verdict]);
    if (verdict == VERDICT_UNEVEN)
        g_string_append_printf(text, ": rank %d has %.2f times the mean, and rank %d only %.2f",
                               merge_member(capture, most->id)->run->rank, *ratio,
                               merge_member(capture, least->id)->run->rank,
                               (double)least->working.events * ranks->len / (double)work.events);
    g_string_append_c(text, '.');
    if (verdict >= VERDICT_EVEN)
        add_waiting(profile, 1 - (double)work.events / (double)all.events, text);
    return verdict;
}

static void add_ranks(const struct profile *profile, struct table *table)
{
    g_autoptr(GString) text = g_string_new(NULL);
    double ratio = 0;
    enum verdict verdict = describe_ranks(profile, &ratio, text);
    table_fact(table, "rank_imbalance", cell_real(CELL_REAL, ratio, verdict >= VERDICT_TOO_FEW),
               false);
    table_fact(table, "ranks_imbalanced", cell_flag(verdict == VERDICT_UNEVEN), false);
    if (text->len)
        table_remark(table, REMARK_FINDING, "%s", text->str);
}

void balance_describe_team(const struct profile *profile, const struct team *team,
                           struct table *table)
{
    if (profile->capture->merge)
        add_ranks(profile, table);
    double ratio = 0, all = (double)MAX(team->all.events, 1);
    double serial = (double)team->serial.events / all, waiting = (double)team->waiting.events / all;
    enum verdict verdict = judge(profile, team, &ratio);
    bool knows_idle = verdict >= VERDICT_EVEN && team->busiest.working.samples >= FEWEST_SAMPLES;
    table_fact(table, "imbalance", cell_real(CELL_REAL, ratio, verdict >= VERDICT_TOO_FEW), false);
    table_fact(table, "imbalanced", cell_flag(verdict == VERDICT_UNEVEN), false);
    table_fact(table, "idle_threads", cell_integer(CELL_COUNT, team->idle, knows_idle), false);
    table_fact(table, "serial_share", cell_real(CELL_SHARE, serial, true), false);

    g_autoptr(GString) text = g_string_new(NULL);
    if (verdict != VERDICT_ALONE)
        add_verdict(profile, team, verdict, ratio, text);
    if (knows_idle)
        add_idle(profile, team, text);
    if (verdict >= VERDICT_EVEN)
        add_waiting(profile, waiting, text);
    if (team->serial.samples >= FEWEST_SAMPLES &&
        (double)team->serial.events >= noticeable_share * (double)team->busiest.working.events)
        g_string_append_printf(
            text, " The serial part%s is %s: code that only the main thread ran.",
            verdict >= VERDICT_EVEN ? ", left out," : "", text_percent(serial).chars);
    if (text->len)
        table_remark(table, REMARK_FINDING, "%s", text->str + 1);
}

void balance_describe(const struct profile *profile, struct table *table)
{
    AUTO(team) *team = team_find(profile);
    balance_describe_team(profile, team, table);
}
