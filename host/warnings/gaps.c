#include "host/warnings/gaps.h"

#include <math.h>

#include "host/base/rounding.h"
#include "host/base/text.h"
#include "host/capture/merge.h"

/* One event of one input. */
struct subject {
    const struct capture *capture;
    uint32_t index;
    struct tally read;
    uint64_t damaged_samples;
};

static struct subject subject_of(const struct profile *profile, unsigned member)
{
    struct subject subject = {merge_member(profile->capture, member),
                              merge_member_event(profile->capture, member, profile->event_index),
                              profile->member_wholes[member]};
    uint64_t written = subject.capture->events[subject.index].written_samples;
    subject.damaged_samples = written - MIN(written, subject.read.samples);
    return subject;
}

uint64_t gaps_own_count(const struct capture *capture, uint32_t event)
{
    return capture->run->counts_others ? 0 : capture_counter_sum(capture, event);
}

/* How many more samples the counter's total calls for than were written. False if it cannot say. */
static bool find_missing(struct subject subject, uint64_t *missing)
{
    const struct capture *capture = subject.capture;
    uint64_t period = capture->run->events[subject.index].period;
    if (!period && subject.read.samples)
        period = rounding_down(
            round((double)subject.read.events * profile_running_share(capture, subject.index) /
                  (double)subject.read.samples));
    if (!period || !capture->events[subject.index].has_total || capture->run->counts_others)
        return false;
    uint64_t due = gaps_own_count(capture, subject.index) / period;
    *missing = due - MIN(due, subject.read.samples + subject.damaged_samples);
    return true;
}

/* The kernel counts lost records without saying what they were, and never those at the very end.
 * The counter's total also holds unfinished periods and, for a timer, the time in other modes. So
 * each gives a ceiling. */
static struct loss lost_in_recording(struct subject subject)
{
    const struct capture *capture = subject.capture;
    const struct run_event *event = &capture->run->events[subject.index];
    if (!capture->lost_records && !capture->has_unannounced_loss)
        return (struct loss){0};

    uint64_t own_samples = capture->events[subject.index].samples, all_samples = 0, missing;
    for (unsigned i = 0; i < capture->run->event_count; i++)
        all_samples += capture->events[i].samples;
    uint64_t own_part = capture->lost_records;
    if (own_samples != all_samples)
        own_part = (uint64_t)((long double)own_part * own_samples / all_samples);
    if (!find_missing(subject, &missing))
        return (struct loss){own_part, capture->kind == CAPTURE_OWN || own_samples != all_samples,
                             capture->has_unannounced_loss};
    if (event->period == 1 || capture->has_unannounced_loss)
        return (struct loss){missing, event->period != 1};
    return (struct loss){
        MIN(missing, event->source == SOURCE_TIMER ? own_part : capture->lost_records), true};
}

struct loss gaps_loss(const struct profile *profile)
{
    struct loss sum = {0};
    for (unsigned member = 0; member < merge_member_count(profile->capture); member++) {
        struct subject subject = subject_of(profile, member);
        struct loss loss = lost_in_recording(subject);
        sum.samples += loss.samples + subject.damaged_samples;
        sum.is_estimate |= loss.is_estimate;
        sum.may_be_more |= loss.may_be_more;
    }
    return sum;
}

static void warn_of_damage(struct subject subject, struct table *table)
{
    static const char *const contents[FRAME_TYPE_COUNT] = {
        [FRAME_RUN] = "a description of the run that it could do without",
        [FRAME_ORIGIN] = "the time of the start",
        [FRAME_THREADS] = "names and lifetimes of threads",
        [FRAME_IMAGE] = "the name of a binary",
        [FRAME_CHUNK] = "part of a binary or a debug file",
        [FRAME_PART] = "the checksum of a binary or a debug file",
        [FRAME_SAMPLES] = "samples",
        [FRAME_LOSS] = "a record of loss or throttling",
        [FRAME_TOTALS] = "a counter's total",
        [FRAME_END] = "the end of the run",
        [FRAME_SHAPE] = "a gather's index patterns",
        [FRAME_NOTICE] = "a notice",
        [FRAME_UNKNOWN] = "a frame of unknown content"};
    const struct damage *damage = &subject.capture->damage;
    g_autoptr(GString) held = g_string_new(NULL);
    for (unsigned type = 0; type < FRAME_TYPE_COUNT; type++)
        if (damage->types >> type & 1)
            g_string_append_printf(held, "%s%s", held->len ? "; " : " They held ", contents[type]);
    if (held->len)
        g_string_append_c(held, '.');
    if (subject.damaged_samples)
        g_string_append_printf(held, " That cost this event %s sample%s.",
                               text_count(subject.damaged_samples).chars,
                               text_plural(subject.damaged_samples));
    table_remark(table, REMARK_WARNING,
                 "The capture is damaged: %s bytes, from offset %s on, were left out.%s",
                 text_count(damage->bytes).chars, text_count(damage->first).chars, held->str);
}

static void warn_of_loss(struct loss loss, uint64_t samples, struct table *table)
{
    static const char remedy[] = "Record with a longer period (-c) or larger rings (-m).";
    if (loss.samples)
        table_remark(
            table, REMARK_WARNING, "%s%s samples (%s) were lost%s and are in no figure here. %s",
            loss.is_estimate ? "An estimated " : "", text_count(loss.samples).chars,
            text_percent((double)loss.samples / ((double)loss.samples + (double)samples)).chars,
            loss.may_be_more ? ", or more," : "", remedy);
    else if (loss.may_be_more)
        table_remark(table, REMARK_WARNING,
                     "A ring was full at the end, so an unknown number of samples were lost. %s",
                     remedy);
}

struct loss gaps_warn(const struct profile *profile, unsigned member, struct table *table)
{
    struct subject subject = subject_of(profile, member);
    const struct capture *capture = subject.capture;
    if (capture->damage.bytes)
        warn_of_damage(subject, table);
    if (capture->is_growing)
        table_remark(table, REMARK_WARNING,
                     "The capture is incomplete: it is still being recorded, and these are the "
                     "figures so far.");
    else if (!capture->has_end)
        table_remark(table, REMARK_WARNING,
                     "The capture is incomplete: the recording ended early, or the file was cut "
                     "short.");
    else if (capture->was_killed)
        table_remark(table, REMARK_WARNING,
                     "The run is incomplete: the command was killed by SIGKILL.");
    struct loss loss = lost_in_recording(subject);
    warn_of_loss(loss, subject.read.samples, table);
    loss.samples += subject.damaged_samples;
    return loss;
}
