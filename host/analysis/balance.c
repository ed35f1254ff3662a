#include "host/analysis/balance.h"

#include <inttypes.h>

#include "host/analysis/statistics.h"
#include "host/analysis/wording.h"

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

/* `ratio` is that of the busiest thread to the mean. */
static enum verdict judge(const struct profile *profile, const struct team *team, double *ratio)
{
    const double noticeable_ratio = 1.1;
    unsigned threads = team->members->len;
    struct tally work = {0}, most = team->busiest.working;
    double sum_of_squares = 0;
    for (guint i = 0; i < threads; i++) {
        struct tally own = g_array_index(team->members, struct load, i).working;
        tally_add(&work, own);
        sum_of_squares += (double)own.events * (double)own.events;
    }
    if (work.events < (team->all.events - team->serial.events - team->waiting.events) / 4)
        return VERDICT_PASSING;
    if (threads < 2)
        return VERDICT_ALONE;
    if (profile->omits_cpus)
        return VERDICT_OMITS_CPUS;

    *ratio = (double)most.events * threads / (double)work.events;
    if (most.samples < FEWEST_SAMPLES && work.samples < PLENTY_FOR_MANY)
        return VERDICT_TOO_FEW;
    if (*ratio < noticeable_ratio)
        return VERDICT_EVEN;
    double weight = (double)work.events / (double)work.samples;
    struct counts counts = {threads, (double)work.samples, sum_of_squares / weight / weight,
                            (double)most.events / weight};
    return profile->event->period == 1 || statistics_differ(counts) ? VERDICT_UNEVEN
                                                                    : VERDICT_UNSURE;
}

static void add_verdict(const struct team *team, enum verdict verdict, double ratio, GString *text)
{
    static const char *const phrases[] = {
        [VERDICT_OMITS_CPUS] = "are not compared, as they may have run on CPUs that are left out",
        [VERDICT_PASSING] = "are not compared, as few of them lived at the same time",
        [VERDICT_TOO_FEW] = "have too few samples to compare",
        [VERDICT_EVEN] = "are even: the busiest is within 10% of the mean",
        [VERDICT_UNSURE] = "differ by no more than sampling error",
        [VERDICT_UNEVEN] = "are imbalanced"};
    unsigned threads = team->members->len + (verdict == VERDICT_PASSING ? team->passing : 0);
    g_string_append_printf(text, " The %s threads %s", text_count(threads).chars, phrases[verdict]);
    if (verdict == VERDICT_UNEVEN)
        g_string_append_printf(text, ": thread %" PRId64 " has %.2f times the mean",
                               team->busiest.id, ratio);
    g_string_append_c(text, '.');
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

void balance_describe_team(const struct profile *profile, const struct team *team,
                           struct table *table)
{
    const double noticeable_share = 0.05;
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
        add_verdict(team, verdict, ratio, text);
    if (knows_idle)
        add_idle(profile, team, text);
    if (verdict >= VERDICT_EVEN && waiting >= noticeable_share)
        g_string_append_printf(text, " That leaves out the %s spent in the OpenMP runtime.",
                               text_percent(waiting).chars);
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
