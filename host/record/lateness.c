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

void lateness_write(const struct lateness *lateness, struct writer *writer)
{
    if (lateness->opened)
        writer_notice(writer,
                      "Sampling began late for %s new thread%s, by %s at most: without root, each "
                      "needs counters of its own.",
                      text_count(lateness->opened).chars, text_plural(lateness->opened),
                      text_duration((double)lateness->longest_ns).chars);
    if (lateness->gone)
        writer_notice(writer, "%s short-lived thread%s ended before sampling could begin.",
                      text_count(lateness->gone).chars, text_plural(lateness->gone));
    if (lateness->refused)
        writer_notice(writer,
                      "%s thread%s could not be sampled at all: %s. Root has no such limit.",
                      text_count(lateness->refused).chars, text_plural(lateness->refused),
                      lateness->refusal == EMFILE   ? "the descriptors ran out (ulimit -Hn)"
                      : lateness->refusal == ENOMEM ? "locked memory ran out (ulimit -l)"
                                                    : g_strerror(lateness->refusal));
}
