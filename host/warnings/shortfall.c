#include "host/warnings/shortfall.h"

#include "host/profile/wording.h"

enum {
    SPARE_PERIODS = 4,       /* what any run may leave unfinished */
    HURRIED_TIMER_NS = 50000 /* an interrupt can take a good part of a shorter period */
};

static const double noticeable_share = 0.25;

static void add_cause(const struct capture *capture, const struct run_event *event, double missing,
                      double period, GString *text)
{
    bool is_timer = event->source == SOURCE_TIMER;
    if (is_timer && period < HURRIED_TIMER_NS) {
        g_string_append_printf(
            text, " The timer probably cannot fire every %s here: sample less often (-F, -c).",
            text_duration(period).chars);
        return;
    }

    /* A thread takes along the part of a period that it has begun. */
    unsigned threads = capture->run->watches_cpus ? 0 : capture->threads.count;
    bool is_in_threads = threads * period >= missing / 2;
    bool is_in_mode = is_timer && (event->omits_kernel || event->omits_user);
    if (is_in_threads)
        g_string_append_printf(text,
                               " Probably threads ended before their first or next sample (there "
                               "%s %s): sample more often (%s).",
                               threads == 1 ? "was" : "were", text_count(threads).chars,
                               wording_rate_options(event));
    if (is_in_mode)
        g_string_append_printf(text, " %s time %s, which -e cpu-clock:uk samples too.",
                               is_in_threads ? "Some may be" : "The rest is probably",
                               event->omits_kernel ? "in the kernel" : "in user mode");
    if (!is_in_threads && !is_in_mode)
        g_string_append(text, " The kernel gave no reason; try another period (-c).");
}

/* With -F, a sample weighs as much as the period that the kernel has just guessed. */
static void warn_of_excess(const struct run_event *event, double sampled, double total,
                           struct table *table)
{
    if (!event->period && total > 0 && sampled > (1 + noticeable_share) * total)
        table_remark(table, REMARK_WARNING,
                     "The samples stand for %s, but the counter saw only %s: the kernel had not "
                     "yet found the period for -F. Record with -c.",
                     wording_amount(event, sampled).chars, wording_amount(event, total).chars);
}

bool shortfall_warn(const struct capture *capture, uint32_t index, struct yield yield,
                    struct table *table)
{
    const struct run_event *event = &capture->run->events[index];
    double running_share = profile_running_share(capture, index);

    /* Throttling has its own warning. A whole CPU's timer counts while it is idle. */
    if (capture->kind != CAPTURE_OWN || running_share == 0 || capture->damage.bytes ||
        capture->events[index].throttles ||
        (capture->run->watches_cpus && event->source == SOURCE_TIMER))
        return false;

    struct tally whole = yield.sampled;
    double period = whole.samples ? (double)whole.events / (double)whole.samples
                                  : (double)MAX(event->period, 1) / running_share;
    double total = (double)yield.counted / running_share;
    warn_of_excess(event, (double)whole.events, total, table);
    double missing = total - (double)whole.events - (double)yield.lost_samples * period;
    if (missing < noticeable_share * total + SPARE_PERIODS * period)
        return false;

    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "The samples stand for %s%s of the counter's %s.",
                    whole.samples ? "only " : "",
                    whole.samples ? wording_amount(event, (double)whole.events).chars : "none",
                    wording_amount(event, total).chars);
    add_cause(capture, event, missing, period, text);
    table_remark(table, REMARK_WARNING, "%s", text->str);
    return true;
}
