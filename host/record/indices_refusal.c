#include "host/record/indices_refusal.h"

#include <errno.h>

#include "host/base/error.h"

#define UNAVAILABLE "--indices is not available"

const char *indices_obstacle(const struct wire_burst *burst)
{
    switch (burst->outcome) {
    case WIRE_OUTCOME_TRACED:
        return "a debugger or another tracer is attached";
    case WIRE_OUTCOME_NO_SIGNAL:
        return "the program blocks or handles both SIGURG and SIGWINCH, and one is needed to stop "
               "it safely";
    case WIRE_OUTCOME_NO_BREAKPOINT:
        return burst->error == ENOSPC ? "all hardware breakpoints are in use"
                                      : "the kernel refuses a hardware breakpoint";
    case WIRE_OUTCOME_NO_PTRACE:
        return "ptrace is refused";
    default:
        return burst->error && burst->error != ESRCH
                   ? "the agent cannot start a tracer"
                   : "no burst found a thread there; a loop has to stay in use for 0.3 s or more";
    }
}

static const char *cause_of_refusal(struct target *target, const struct request *request)
{
    g_autofree char *text = target_read_text(target, "/proc/sys/kernel/yama/ptrace_scope");
    int scope = text ? *text - '0' : 0;
    const struct wire_hello *hello = &target->session->hello;
    if (scope == 3)
        return "; kernel.yama.ptrace_scope is 3, which forbids it until the next boot";
    if (scope == 2 && hello->uid)
        return "; kernel.yama.ptrace_scope is 2, which leaves it to root";
    if (scope == 1 && hello->uid && request->pid)
        return "; kernel.yama.ptrace_scope is 1, so let micprof launch the program, or set it to 0";
    if (hello->filtered)
        return "; a seccomp filter is in force (in a container, try --cap-add SYS_PTRACE)";
    return request->pid ? "; the process may be another user's, or setuid" : "";
}

bool indices_check(struct target *target, const struct request *request, GError **error)
{
    if (processor_is_knc(&target->processor))
        return error_fail(error,
                          UNAVAILABLE " on a card, whose kernel cannot stop a thread safely; "
                                      "`micprof gathers` finds constant strides in the binary, and "
                                      "--on model gives exact patterns for an x86-64 build");

    struct perf_event_attr with_clock = {.type = PERF_TYPE_SOFTWARE,
                                         .size = WIRE_ATTR_SIZE,
                                         .disabled = true,
                                         .exclude_kernel = true,
                                         .use_clockid = true};
    if (target_probe(target, &with_clock, 0, WIRE_NONE) == EINVAL)
        return error_fail(error, UNAVAILABLE ": it needs Linux 4.1 or later");
    if (target->denial)
        return true; /* the recording will explain that */

    SESSION_SEND(target->session, WIRE_REHEARSE, &(struct wire_number){request->pid});
    struct message message;
    struct wire_burst burst;
    if (!session_wait(target->session, &message, error))
        return false;
    if (message.type != WIRE_BURST || !MESSAGE_TAKE(&message, burst))
        return session_fail_nonsense(error);

    /* A process that is not there is for the recording to report. */
    if (burst.outcome == WIRE_OUTCOME_READ || burst.outcome == WIRE_OUTCOME_MISSED)
        return true;
    if (burst.outcome == WIRE_OUTCOME_LOST && !burst.error)
        return error_fail(error, UNAVAILABLE ": the system kills a process that calls ptrace");
    if (!burst.error)
        return error_fail(error, UNAVAILABLE ": %s", indices_obstacle(&burst));
    return error_fail(
        error, UNAVAILABLE ": %s (%s)%s", indices_obstacle(&burst), g_strerror(burst.error),
        burst.outcome == WIRE_OUTCOME_NO_PTRACE ? cause_of_refusal(target, request) : "");
}
