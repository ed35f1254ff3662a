#include "host/record/offloader.h"

#include "host/record/launch.h"
#include "host/record/start.h"

struct offloader *offloader_start(const struct endpoint *card, const struct request *request,
                                  const struct signals *signals, GError **error)
{
    AUTO(offloader) *offloader = g_new0(struct offloader, 1);
    offloader->host = target_open(&(struct endpoint){.own_files = card->own_files}, signals, error);
    if (!offloader->host || !launch_prepare(offloader->host, request, NULL, error))
        return NULL;
    struct wire_start without_counters = {.scope = WIRE_SCOPE_COMMAND};
    struct wire_started started;
    if (!start_agent(offloader->host, request, NULL, &without_counters, &started, error))
        return NULL;
    offloader->pid = started.command_pid;
    return g_steal_pointer(&offloader);
}

void offloader_free(struct offloader *offloader)
{
    if (offloader)
        target_free(offloader->host);
    g_free(offloader);
}

void offloader_consume(struct offloader *offloader)
{
    struct message message;
    struct wire_number status;
    while (!offloader->has_ended && session_take(offloader->host->session, &message)) {
        offloader->has_ended = message.type == WIRE_DONE && MESSAGE_TAKE(&message, status);
        if (offloader->has_ended)
            offloader->wait_status = status.value;
    }
}

void offloader_judge(struct offloader *offloader, struct session *card,
                     const struct wire_offloaded *process)
{
    int ancestor = process->source_pid;
    while (ancestor > 0 && ancestor != offloader->pid)
        ancestor = (int)target_read_status(NULL, ancestor, "PPid");
    struct wire_verdict verdict = {process->pid, ancestor == offloader->pid};
    offloader->card_processes += verdict.is_wanted;
    SESSION_SEND(card, WIRE_VERDICT, &verdict);
}
