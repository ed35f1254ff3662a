#include "host/record/start.h"

#include "host/record/failure.h"
#include "host/record/launch.h"
#include "host/record/offload_daemon.h"

bool start_prepare(struct target *target, const struct request *request, struct origins *origins,
                   GError **error)
{
    return request->scope == WIRE_SCOPE_OFFLOAD ? offload_daemon_check(target, error)
                                                : launch_prepare(target, request, origins, error);
}

bool start_agent(struct target *target, const struct request *request, const GPtrArray *events,
                 const struct wire_start *start, struct wire_started *started, GError **error)
{
    session_be_patient(target->session);
    SESSION_SEND(target->session, WIRE_START, start);
    struct message answer;
    if (!session_wait(target->session, &answer, error))
        return false;
    struct wire_failed failed;
    if (answer.type == WIRE_FAILED && MESSAGE_TAKE(&answer, failed))
        return failure_of_start(target, request, events, &failed, error);
    return (answer.type == WIRE_STARTED && cursor_copy(&answer.body, started, sizeof *started)) ||
           session_fail_nonsense(error);
}
