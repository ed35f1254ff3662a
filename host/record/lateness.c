#include "host/record/lateness.h"

#include <errno.h>

#include "host/base/text.h"

void lateness_add(struct lateness *lateness, const struct wire_late *thread)
{
    if (thread->error == ESRCH) {
        lateness->gone++;
    } else if (thread->error) {
        lateness->refused++;
        lateness->refusal = thread->error;
    } else {
        lateness->opened++;
        lateness->longest_ns = MAX(lateness->longest_ns, thread->late_ns);
    }
}

GPtrArray *lateness_notices(const struct lateness *lateness, bool only_counts)
{
    GPtrArray *notices = g_ptr_array_new_with_free_func(g_free);
    if (lateness->opened)
        g_ptr_array_add(notices, g_strdup_printf("%s began late for %s new thread%s, by %s at "
                                                 "most: %seach needs counters of its own.",
                                                 only_counts ? "Counting" : "Sampling",
                                                 text_count(lateness->opened).chars,
                                                 text_plural(lateness->opened),
                                                 text_duration((double)lateness->longest_ns).chars,
                                                 only_counts ? "" : "without root, "));
    if (lateness->gone)
        g_ptr_array_add(
            notices, g_strdup_printf("%s short-lived thread%s ended before %s could begin.",
                                     text_count(lateness->gone).chars, text_plural(lateness->gone),
                                     only_counts ? "counting" : "sampling"));
    const char *reason = lateness->refusal == EMFILE   ? "the descriptors ran out (ulimit -Hn)"
                         : lateness->refusal == ENOMEM ? "locked memory ran out (ulimit -l)"
                                                       : g_strerror(lateness->refusal);
    if (lateness->refused)
        g_ptr_array_add(
            notices,
            g_strdup_printf("%s thread%s could not be %s at all: %s. Root has no such limit.",
                            text_count(lateness->refused).chars, text_plural(lateness->refused),
                            only_counts ? "counted" : "sampled", reason));
    return notices;
}
