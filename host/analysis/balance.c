#include "host/analysis/balance.h"

#include "host/analysis/loads.h"
#include "host/analysis/statistics.h"
#include "host/base/text.h"

/* The threads of the busiest process, with time in the OpenMP runtime left out. */
struct balance {
    unsigned threads;
    int32_t busiest;
    double ratio;   /* of the busiest to the mean */
    bool is_uneven; /* by a tenth or more, and beyond sampling error */
    bool is_unsure; /* the ratio is high, but may be chance */
    double waiting_share;
};

static int64_t process_of(const struct profile *profile, const struct load *thread)
{
    const struct capture_thread *known = capture_thread(profile->capture, (int32_t)thread->id);
    return known ? known->pid : NO_ID;
}

static int64_t busiest_process(const struct profile *profile, const GArray *threads)
{
    struct numbering events;
    numbering_init(&events, sizeof(uint64_t));
    int64_t busiest = NO_ID;
    uint64_t most = 0;
    for (guint i = 0; i < threads->len; i++) {
        const struct load *thread = &g_array_index(threads, struct load, i);
        uint64_t *sum = numbering_at(&events, process_of(profile, thread));
        if ((*sum += thread->all.events) > most) {
            most = *sum;
            busiest = process_of(profile, thread);
        }
    }
    numbering_clear(&events);
    return busiest;
}

static struct balance measure(const struct profile *profile)
{
    const double noticeable_ratio = 1.1;
    g_autoptr(GArray) threads = loads_by(profile, UNIT_THREAD);
    int64_t process = busiest_process(profile, threads);
    struct balance balance = {0};
    struct tally all = {0}, working = {0}, most = {0};
    double sum_of_squares = 0;
    for (guint i = 0; i < threads->len; i++) {
        const struct load *thread = &g_array_index(threads, struct load, i);
        if (thread->id == NO_ID || process_of(profile, thread) != process)
            continue;
        balance.threads++;
        tally_add(&all, thread->all);
        tally_add(&working, thread->working);
        sum_of_squares += (double)thread->working.events * (double)thread->working.events;
        if (thread->working.events > most.events) {
            most = thread->working;
            balance.busiest = (int32_t)thread->id;
        }
    }
    if (!working.events)
        return (struct balance){0};

    balance.ratio = (double)most.events * balance.threads / (double)working.events;
    balance.waiting_share = 1 - (double)working.events / (double)all.events;
    double weight = (double)working.events / (double)working.samples;
    struct counts counts = {balance.threads, (double)working.samples,
                            sum_of_squares / weight / weight, (double)most.events / weight};
    bool is_real = profile->event->period == 1 || statistics_differ(counts);
    balance.is_uneven = balance.ratio >= noticeable_ratio && is_real;
    balance.is_unsure = balance.ratio >= noticeable_ratio && !is_real;
    return balance;
}

void balance_describe(const struct profile *profile, struct table *table)
{
    const double noticeable_wait = 0.05;
    struct balance balance = measure(profile);
    table_fact(table, "imbalance", cell_real(CELL_REAL, balance.ratio, balance.threads > 1), false);
    table_fact(table, "imbalanced", cell_flag(balance.is_uneven), false);
    if (balance.threads < 2)
        return;

    g_autofree char *waiting =
        balance.waiting_share >= noticeable_wait
            ? g_strdup_printf(" That leaves out the %s spent in the OpenMP runtime.",
                              text_percent(balance.waiting_share).chars)
            : g_strdup("");
    if (balance.is_uneven)
        table_remark(table, REMARK_FINDING,
                     "The %u threads are imbalanced: thread %d has %.2f times the mean.%s",
                     balance.threads, balance.busiest, balance.ratio, waiting);
    else
        table_remark(table, REMARK_FINDING, "The %u threads %s.%s", balance.threads,
                     balance.is_unsure ? "differ by no more than sampling error"
                                       : "are even: the busiest is within 10% of the mean",
                     waiting);
}
