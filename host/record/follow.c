#include "host/record/follow.h"
#include "host/record/allowance.h"

#include "host/base/error.h"
#include "host/record/launch.h"
#include "host/record/model.h"
#include "host/record/relay.h"

/* When to give up on a remote target that has been told to stop. */
enum { INSIST_AFTER_US = 3000000, SILENCE_US = 10000000, CHECK_MS = 500 };

struct follower {
    struct parties parties;
    struct relay *relay; /* for a command on a remote target, or NULL */
    int64_t stopped_us;  /* when the first signal came that should end the run, or 0 */
    bool has_hinted, has_write_error;
    struct allowance allowance;
};

static bool take_obstacle(const struct listener *listener, struct cursor body)
{
    bool is_fatal = false;
    g_autofree char *text = model_word_obstacle(body, &is_fatal);
    if (text && is_fatal)
        g_strlcpy(listener->progress->obstacle, text, sizeof listener->progress->obstacle);
    else if (text)
        listener->notice(listener->context, text);
    return text;
}

static bool take(const struct follower *follower, struct message *message)
{
    const struct parties *parties = &follower->parties;
    struct wire_offloaded process;
    if (message->type == WIRE_STREAM || message->type == WIRE_TAKEN)
        return follower->relay && relay_receive(follower->relay, message);
    if (message->type == WIRE_OBSTACLE)
        return take_obstacle(&parties->listener, message->body);
    if (message->type != WIRE_OFFLOADED)
        return parties->listener.take(parties->listener.context, message);
    if (!parties->offloader || !MESSAGE_TAKE(message, process))
        return false;
    offloader_judge(parties->offloader, parties->target->session, &process);
    return true;
}

static void consume_offloader(const struct parties *parties)
{
    struct offloader *offloader = parties->offloader;
    offloader_consume(offloader);
    if (!offloader->has_ended)
        return;
    progress_set_wait_status(parties->listener.progress, offloader->wait_status);
    if (!offloader->card_processes)
        parties->listener.notice(
            parties->listener.context,
            "The program started no process on this card: it offloads nothing, went to "
            "another card, or fell back to the host (OFFLOAD_REPORT=2 tells).");
    SESSION_SEND(parties->target->session, WIRE_SIGNAL, &(struct wire_number){SIGTERM});
}

static bool is_offloading(const struct parties *parties)
{
    return parties->offloader && !parties->offloader->has_ended;
}

static bool give_up(struct session *session, GError **error)
{
    session->channel->is_interrupted = true;
    return error_fail(error, "gave up waiting for %s", session->destination);
}

static bool pass_signal(struct follower *follower, int signal, GError **error)
{
    const struct parties *parties = &follower->parties;
    bool is_for_host = is_offloading(parties);
    SESSION_SEND(is_for_host ? parties->offloader->host->session : parties->target->session,
                 WIRE_SIGNAL, &(struct wire_number){signal});
    if (signal == SIGUSR1 || signal == SIGUSR2)
        return true;
    parties->listener.progress->stop_signal = parties->listener.progress->stop_signal ?: signal;
    if (!parties->target->session->destination)
        return true;
    follower->stopped_us = follower->stopped_us ?: g_get_monotonic_time();
    return is_for_host || !follower->has_hinted || give_up(parties->target->session, error);
}

static bool check_patience(struct follower *follower, GError **error)
{
    const struct parties *parties = &follower->parties;
    int64_t now = g_get_monotonic_time();
    if (!follower->stopped_us || is_offloading(parties))
        return true;
    if (!follower->has_hinted && now - follower->stopped_us > INSIST_AFTER_US) {
        follower->has_hinted = true;
        parties->observer->noted(
            "still waiting for the target; another Ctrl-C gives up, and keeps what has arrived",
            parties->observer->context);
    }
    return now - MAX(follower->stopped_us, parties->target->session->channel->heard_us) <
               SILENCE_US ||
           give_up(parties->target->session, error);
}

static bool serve_once(struct follower *follower, bool has_work, GError **error)
{
    const struct parties *parties = &follower->parties;
    struct channel *link = parties->target->session->channel;
    struct channel *host =
        is_offloading(parties) ? parties->offloader->host->session->channel : NULL;
    enum { SIGNALS, LINK, HOST = LINK + CHANNEL_WATCHED, RELAY = HOST + CHANNEL_WATCHED };
    struct pollfd ready[RELAY + RELAY_WATCHED] = {{link->signals->fd, POLLIN, 0}};
    for (size_t i = LINK; i < G_N_ELEMENTS(ready); i++)
        ready[i].fd = -1;
    channel_watch(link, ready + LINK);
    if (host)
        channel_watch(host, ready + HOST);
    if (follower->relay)
        relay_watch(follower->relay, ready + RELAY);
    poll(ready, G_N_ELEMENTS(ready), has_work ? 0 : follower->stopped_us ? CHECK_MS : -1);

    if (follower->relay)
        relay_serve(follower->relay, ready + RELAY);
    int signal = ready[SIGNALS].revents ? signals_next(link->signals) : 0;
    return (!signal || pass_signal(follower, signal, error)) &&
           (!host || channel_serve(host, ready + HOST, error)) &&
           channel_serve(link, ready + LINK, error) && check_patience(follower, error);
}

/* Takes the sentence, if there is one. */
static void note(const struct parties *parties, char *sentence)
{
    if (sentence)
        parties->observer->noted(sentence, parties->observer->context);
    g_free(sentence);
}

/* A command's work may be worth having even so. With none, there is nothing left to wait for. */
static void heed_write_error(struct follower *follower)
{
    const struct parties *parties = &follower->parties;
    const struct progress *progress = parties->listener.progress;
    if (!progress->write_error || follower->has_write_error || progress->has_ended)
        return;
    follower->has_write_error = true;
    if (parties->request->command)
        note(parties,
             g_strdup_printf("cannot write any more of the capture: %s; the command runs on",
                             g_strerror(progress->write_error)));
    else
        SESSION_SEND(parties->target->session, WIRE_SIGNAL, &(struct wire_number){SIGTERM});
}

static bool serve(struct follower *follower, GError **error)
{
    const struct parties *parties = &follower->parties;
    const struct progress *progress = parties->listener.progress;
    bool has_work;
    do {
        struct message message;
        while (!progress->is_finished && session_take(parties->target->session, &message)) {
            if (!allowance_take(&follower->allowance, &message, error))
                return false;
            if (!take(follower, &message))
                return session_fail_on(&message, error);
        }
        has_work = parties->listener.work && parties->listener.work(parties->listener.context);
        if (is_offloading(parties))
            consume_offloader(parties);
        heed_write_error(follower);
        if (parties->observer->advanced)
            parties->observer->advanced(progress, parties->observer->context);
        if (progress->is_finished)
            return true;
    } while (serve_once(follower, has_work, error));
    return false;
}

bool follow(const struct parties *parties, GError **error)
{
    struct session *session = parties->target->session;
    bool is_relayed = session->destination && parties->request->command && !parties->offloader;
    struct follower follower = {*parties, is_relayed ? relay_new(session) : NULL};
    bool is_finished = serve(&follower, error);
    if (follower.relay)
        note(parties, relay_finish(follower.relay, follower.stopped_us));
    relay_free(follower.relay);
    if (parties->listener.progress->exit_status && !follower.stopped_us)
        note(parties, launch_suggest_copy(parties->target, parties->request));
    note(parties, launch_tidy(parties->target, parties->request, is_finished));
    return is_finished;
}
